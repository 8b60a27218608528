"""Training in PyTorch. Prediction never imports this package."""
