"""Recordings in which everyone has a microphone of their own."""
