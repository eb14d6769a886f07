"""Fits the estimator's networks with torch, calibrates them, and exports them to ONNX."""
