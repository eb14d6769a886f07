"""A recording's waveform, turns and estimates as a picture."""
