"""``analyze`` on a file of one hour, and on one of ten."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import signals
import soundfile
from timing import Table, python_process

from affect_sensing.audio.files import read_mono
from affect_sensing.stream import SAMPLE_RATE


def tables(scale: float) -> Iterator[Table]:
    short, long = (_analyze(hours * scale) for hours in (1, 10))
    yield (
        "The sample conversation over and over, through analyze",
        ["", "CPU s", "peak MB"],
        [
            [f"{scale:g} h", *(f"{figure:.1f}" for figure in short)],
            [f"{10 * scale:g} h", *(f"{figure:.1f}" for figure in long)],
            ["ratio", *(f"{more / less:.2f}" for more, less in zip(long, short, strict=True))],
        ],
    )


def _analyze(hours: float) -> tuple[float, float]:
    conversation = read_mono(signals.SAMPLE)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "long.wav"
        with soundfile.SoundFile(path, "w", SAMPLE_RATE, 1, "PCM_16") as file:
            while (left := round(hours * 3600 * SAMPLE_RATE) - file.frames) > 0:
                file.write(conversation[:left])
        return python_process("-m", "affect_sensing", "analyze", path, "--format", "csv")
