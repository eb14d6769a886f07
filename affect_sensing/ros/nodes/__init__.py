"""The nodes, each a thin shell around one stage, and what they share."""
