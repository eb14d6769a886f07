"""The comparisons of the two papers, run as resumable grids of recipes."""
