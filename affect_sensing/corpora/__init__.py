"""Rated speech: clips, their labels and splits, and the readers of corpora and tables."""
