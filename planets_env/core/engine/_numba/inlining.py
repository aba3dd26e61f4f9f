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
_NO_COPIES = '!{!"llvm.loop.unroll.runtime.disable"}, !{!"llvm.loop.interleave.count", i32 1}'
_LOOP_HINT = f"{_LOOP} = distinct !{{{_LOOP}, {_NO_COPIES}}}"
"""A loop whose length is not known is over a few seats or cards, so copies of it gain nothing."""


def _worth_copying(bodies: dict[str, str]) -> set[str]:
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
        if sizes[name] <= _SMALL or sizes[name] * (calls[name] - 1) <= _MOST_GROWTH:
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
    chosen = _worth_copying({found[2]: found[4] for found in _FUNCTION.finditer(code)})
    # Some processors slow down for 512-bit vectors, so LLVM may split them. Layers still gain.
    width = "" if _LAYER in code else ' "min-legal-vector-width"="0"'

    def hinted(found: re.Match[str]) -> str:
        head, name, metadata, body = found.groups("")
        if head.startswith("define internal"):
            head += " alwaysinline" if name in chosen else " noinline"
        return f"{head}{width}{metadata} {{\n{_with_loop_hints(body)}}}"

    return f"{_FUNCTION.sub(hinted, code)}\n{_LOOP_HINT}"
