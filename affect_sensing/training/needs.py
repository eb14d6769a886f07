"""The packages that each task needs beyond a robot's, to be checked before any is imported."""

AUGMENTING = ("scipy", "pyroomacoustics")
ADAPTING = ("onnx", "safetensors", *AUGMENTING)
TRAINING = ("torch", *ADAPTING, "huggingface_hub")
STUDYING = (*TRAINING, "sklearn", "pycrfsuite")
