"""From a recipe and its rated text to a text model's folder."""
