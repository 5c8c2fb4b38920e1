"""The pointer network's kernels for a GPU. They need Triton, which torch's CUDA build brings."""
