"""Memory and kernels on a GPU."""
