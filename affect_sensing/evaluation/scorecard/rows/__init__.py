"""The scorecard's rows, a file for each subject."""
