"""The nodes' parameters: what they are, and how they are checked and declared."""
