"""Fits the estimator's networks with torch, and exports them to ONNX."""
