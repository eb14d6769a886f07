"""The fixed tests by which models are compared."""
