"""Plumbing that every part may use: the console, workers, safe files and missing packages."""
