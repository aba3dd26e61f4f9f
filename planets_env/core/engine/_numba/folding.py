"""Takes a member out of a value that was just put together, without an instruction for that.

Numba passes an array as seven words, and a batch has twenty arrays. To unpack them for each call
was a third of all that it wrote for LLVM.
"""

from typing import Any

from llvmlite import ir


class FoldingBuilder(ir.IRBuilder):  # type: ignore[misc]
    def extract_value(self, agg: Any, idx: Any, name: str = "") -> Any:
        path = list(idx) if isinstance(idx, tuple | list) else [idx]
        while isinstance(agg, ir.InsertValue):
            written = list(agg.indices)
            if written == path:
                return agg.value
            if written == path[: len(written)]:
                agg, path = agg.value, path[len(written) :]
            elif written[: len(path)] == path:  # Only a part of the member.
                break
            else:
                agg = agg.aggregate
        return super().extract_value(agg, path)
