"""An example that joins transcripts with affect_sensing's summaries and moods."""
