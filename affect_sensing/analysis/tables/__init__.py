"""Reads a study's own tables: its conditions, and the turns that it marked."""
