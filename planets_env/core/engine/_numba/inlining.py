"""Chooses which of a kernel's rules to copy into their callers, and which loops to unroll.

To copy them all multiplies the code, and LLVM's time with it. LLVM's own choice leaves calls in
the busiest loops, and optimizes a rule again at every level that it is copied up to.
"""

import re
from collections import Counter

_SMALL = 60
"""The instructions of a rule that is copied however often it is called."""
_MOST_GROWTH = 600
"""The instructions that the copies of a larger rule may add to a kernel."""
_LARGEST = 1500
"""A larger rule is not copied at all, since LLVM's time grows faster than a function's size."""
_MOST_WORDS = 30
"""A rule that takes more is copied however large it is, since its calls would be slow."""

_FUNCTION = re.compile(r"^(define [^@]*@([^(]+)\(.*?)( !.*)? \{\n((?:.*\n)*?)\}$", re.MULTILINE)
_CALLEE = re.compile(r"\bcall [^@\n]*@([^(]+)\(")
_INSTRUCTION = re.compile(
    r"^  (?!.*(?:alloca|extractvalue|insertvalue|getelementptr|store ptr null))", re.MULTILINE
)
"""Leaves out those that cost nothing once a rule is in its caller."""
_TARGET = re.compile(r"label %([^\s,]+)")
_LAYER = "<64 x float>"
"""The type in which a network's sums are made."""
_LOOP = "!1000000"
_NOT_UNROLLED = '!{!"llvm.loop.unroll.runtime.disable"}'
"""A loop whose length is not known is over a few seats or cards, so copies of it gain nothing."""
_NOT_INTERLEAVED = '!{!"llvm.loop.interleave.count", i32 1}'
"""Nor do those of a loop over a layer's units, which are a few vectors."""


def _worth_copying(heads: dict[str, str], bodies: dict[str, str]) -> set[str]:
    callees = {
        name: [callee for callee in _CALLEE.findall(body) if callee in bodies]
        for name, body in bodies.items()
    }
    calls = Counter(callee for each in callees.values() for callee in each)
    sizes: dict[str, int] = {}
    chosen: set[str] = set()

    def weigh(name: str) -> None:
        sizes[name] = len(_INSTRUCTION.findall(bodies[name]))
        for callee in callees[name]:
            if callee not in sizes:
                weigh(callee)
            if callee in chosen:
                sizes[name] += sizes[callee]
        growth = sizes[name] * (calls[name] - 1)
        words = heads[name].count(",") + 1
        stands_apart = sizes[name] > _LARGEST and words <= _MOST_WORDS
        if sizes[name] <= _SMALL or (growth <= _MOST_GROWTH and not stands_apart):
            chosen.add(name)

    for name in bodies:
        if name not in sizes:
            weigh(name)
    return chosen


def _with_loop_hints(body: str) -> str:
    lines, labels = body.split("\n"), set()
    for number, line in enumerate(lines):
        if not line.startswith(" "):
            labels.add(line.partition(":")[0])
        elif line.startswith("  br ") and "!llvm.loop" not in line:
            goes_back = labels.intersection(_TARGET.findall(line))
            lines[number] += f", !llvm.loop {_LOOP}" if goes_back else ""
    return "\n".join(lines)


def with_hints(code: str) -> str:
    """The hints go into a module's text, since llvmlite cannot set them on a parsed function."""
    functions = _FUNCTION.findall(code)
    heads = {name: head for head, name, _, _ in functions}
    chosen = _worth_copying(heads, {name: body for _, name, _, body in functions})
    if _LAYER in code:
        width, loops = "", f"{_NOT_UNROLLED}, {_NOT_INTERLEAVED}"
    else:  # Some processors slow down for 512-bit vectors, from which only layers gain enough.
        width, loops = ' "min-legal-vector-width"="0"', _NOT_UNROLLED

    def hinted(found: re.Match[str]) -> str:
        head, name, metadata, body = found.groups("")
        if head.startswith("define internal"):
            head += " alwaysinline" if name in chosen else " noinline"
        return f"{head}{width}{metadata} {{\n{_with_loop_hints(body)}}}"

    return f"{_FUNCTION.sub(hinted, code)}\n{_LOOP} = distinct !{{{_LOOP}, {loops}}}"
