"""What depends on the time of arrival: sources, muting, the backlog and the meter."""
