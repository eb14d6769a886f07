"""From a recipe and its corpora to a model's folder. Nothing on a robot imports this."""
