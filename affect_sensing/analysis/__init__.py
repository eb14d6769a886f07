"""Recordings and arrays through the stages: the Python interface, and ``analyze``."""
