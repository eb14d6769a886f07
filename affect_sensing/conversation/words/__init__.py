"""How pleasant the words of a turn are. They are never published, logged or kept."""
