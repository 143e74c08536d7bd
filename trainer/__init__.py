"""Training in PyTorch, and export to ONNX. Only the `train` command imports this package."""
