"""What depends on the time of arrival: sources, stamping, muting and the backlog."""
