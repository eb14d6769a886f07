"""A made-up corpus in EmoDB's layout, and a recipe that learns it in seconds."""

import sys
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
import soxr
import yaml
from helpers import SAMPLE, write

from affect_sensing.audio.files import read_mono
from affect_sensing.stream import SAMPLE_RATE
from affect_sensing.support.workers import Workers

SPEAKERS = ("03", "08", "09", "10", "11")
# The faster and higher a clip is played, the more aroused it is rated.
PACES = {"T": 0.75, "L": 0.87, "N": 1.0, "F": 1.15, "W": 1.3}


@contextmanager
def in_one_process():
    """Do the workers' jobs here, on one thread as they would, which spares loading torch again."""
    from threadpoolctl import threadpool_limits  # It comes with the extra train.

    try:
        with patch.object(Workers, "map", staticmethod(map)), threadpool_limits(1):
            yield
    finally:
        if torch := sys.modules.get("torch"):
            torch.set_flush_denormal(False)  # Fitting turns it on.


def write_corpus(folder):
    speech = read_mono(SAMPLE)[8 * SAMPLE_RATE :]
    random = np.random.default_rng(0)
    rows = ["subID,stimFile,stimType,valenceRating,arousalRating"]
    for speaker in SPEAKERS:
        for emotion, pace in PACES.items():
            for take in "ab":
                first = random.integers(5 * SAMPLE_RATE)
                piece = speech[first : first + round(1.4 * pace * SAMPLE_RATE)]
                name = f"{speaker}a01{emotion}{take}.wav"
                write(folder / "wav" / name, soxr.resample(piece, SAMPLE_RATE * pace, SAMPLE_RATE))
                for listener in range(3):
                    arousal = round(50 + 130 * (pace - 1) + random.normal(0, 3))
                    rows.append(
                        f"{listener},{emotion}/{name},sounds,{random.integers(101)},{arousal}"
                    )
    (folder / "study_5_data.csv").write_text("\n".join(rows))
    return folder


def write_recipe(path, corpus, **changes):
    recipe = {
        "name": "tiny",
        "corpora": [{"path": str(corpus), "dev_speakers": ["10"], "test_speakers": ["11"]}],
        "extractor": "set_a",
        "network": {"cells": [12, 8]},
        "fitting": {"networks": 2, "max_epochs": 12, "batch_size": 1, "learning_rate": 0.02},
    }
    path.write_text(yaml.safe_dump(recipe | changes))
    return path


def encoder_weights(width=128, layers=2):
    """Random weights under the names, and in the shapes, of a Whisper encoder's."""
    shapes = {"conv1": (width, 80, 3), "conv2": (width, width, 3)}
    for name in (f"layers.{index}" for index in range(layers)):
        shapes |= {
            f"{name}.self_attn.{part}_proj": (width, width) for part in ("q", "k", "v", "out")
        }
        shapes |= {f"{name}.{part}_layer_norm": (width,) for part in ("self_attn", "final")}
        shapes |= {f"{name}.fc1": (4 * width, width), f"{name}.fc2": (width, 4 * width)}
    random = np.random.default_rng(0)
    weights = {"embed_positions.weight": random.normal(0, 0.1, (1500, width))}
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = random.normal(0, np.prod(shape[1:]) ** -0.5, shape)
        if not name.endswith("k_proj"):
            weights[f"{name}.bias"] = random.normal(0, 0.1, shape[0])
    return {name: array.astype(np.float32) for name, array in weights.items()}
