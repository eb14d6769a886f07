"""Tells people apart by their voices."""
