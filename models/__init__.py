"""The built-in predictors and calibrators, and their training."""

import os

# Else importing ONNX Runtime starts a thread that reports to Microsoft, before any call could stop it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
