"""What a command may do to its process, and a library must not do to another program's."""

import atexit
import gc

from planets_agents.interrupts import end_on_interrupt

_OBJECTS_BETWEEN_COLLECTIONS = 20_000
"""At Python's own 700, a fifth of the imports' time goes to looking for garbage."""


def own_the_process() -> None:
    """End quietly on Ctrl-C, start and exit sooner, and compile side by side."""
    end_on_interrupt()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # Or Python would look through all objects once more.
    from planets_env.utils.forking import allow_forks  # The first import that is slow.

    allow_forks()
