"""An example of a behaviour that reacts to affect_sensing's moods."""
