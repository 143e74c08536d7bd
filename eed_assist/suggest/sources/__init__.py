"""Where candidates come from: past replies, saved replies, articles and the model."""
