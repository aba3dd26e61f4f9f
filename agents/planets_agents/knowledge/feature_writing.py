"""Writing features one after another. Each function returns the next free cell."""

from planets_env.kit import Array, rule


@rule
def put(out: Array, at: int, values: tuple[float, ...]) -> int:
    """Write numbers, or flags, as they are."""
    for index in range(len(values)):
        out[at + index] = values[index]
    return at + len(values)


@rule
def put_one_hot(out: Array, at: int, value: int, choices: int) -> int:
    """Set the cell for `value`, or none if it is out of range."""
    if 0 <= value < choices:
        out[at + value] = 1
    return at + choices


@rule
def put_steps(out: Array, at: int, value: int, first: int, last: int) -> int:
    """Say for each threshold from `first` to `last` whether `value` reaches it."""
    for threshold in range(first, last + 1):
        out[at + threshold - first] = value >= threshold
    return at + last - first + 1
