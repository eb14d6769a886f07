"""From a recipe and its corpora to a model's folder. Nothing on a robot imports this.

``dataset`` turns corpora into ``examples``, through any network that ``encoder`` makes or tunes.
From those, ``train`` makes a new estimator with ``fitting``, and ``adaptation`` corrects a finished
one.
"""

# The modules that each task needs beyond a robot's, to be checked before any is imported.
ADAPTING = ("onnx", "safetensors", "scipy", "pyroomacoustics")
TRAINING = ("torch", *ADAPTING, "huggingface_hub", "transformers")
