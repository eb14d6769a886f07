"""The five nodes: parameters and messages, with no signal processing."""
