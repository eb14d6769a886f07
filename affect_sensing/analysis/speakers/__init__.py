"""Who spoke when in a recording, from a file beside it."""

SUFFIXES = (".eaf", ".rttm", ".textgrid")
