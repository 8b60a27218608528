"""The built-in predictors and calibrators, and their training."""
