"""Training in PyTorch, and export to ONNX. Only the `train` command imports this package."""

import os

# OpenMP's idle threads spin for long by default. Beside any other busy program, that made
# training several times slower. It is read when torch is first imported.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")
