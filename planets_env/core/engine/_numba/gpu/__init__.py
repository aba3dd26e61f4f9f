"""Turns a rule for one row into a GPU kernel, with the LLVM that Numba brings."""
