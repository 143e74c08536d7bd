"""Running a trained model: its bundle, its tokenizer, ONNX Runtime and beam search."""
