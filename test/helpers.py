"""What many tests share."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import in_process
import numpy as np
import pytest
import soundfile
import yaml

from affect_sensing.audio.source import Block
from affect_sensing.stream import DIMENSIONS, SAMPLE_RATE, Estimate

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "samples" / "conversation.flac"
SAMPLE_TURNS = [(0.50, 1.75), (3.05, 4.94), (6.24, 6.71), (8.01, 15.45)]
DATA = Path(os.environ.get("AFFECT_SENSING_DATA", ROOT.parent / "shared" / "data"))
COMMAND = [sys.executable, "-m", "affect_sensing"]

needs_data = pytest.mark.skipif(
    not DATA.is_dir(), reason="the public corpora are absent: set AFFECT_SENSING_DATA"
)


def cli(*arguments, cwd=None, **options):
    """Run ``affect-sensing``, and return a ``CompletedProcess``.

    It runs in this process, unless it is given options of ``subprocess.run`` such as ``env``,
    or the test has set a variable that Python reads only as it starts.
    """
    if options or in_process.start_variables() != in_process.STARTED_WITH:
        return cli_process(*arguments, cwd=cwd, **options)
    return in_process.run(list(map(str, arguments)), cwd)


def cli_process(*arguments, **options):
    """The same in a new process, for tests of signals, pipes, variables and the imports."""
    words = [*COMMAND, *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, check=False, **options)


def json_rows(*arguments, **options):
    result = cli(*arguments, "--format", "jsonl", **options)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def install_copies(folder, *packages):
    """Install copies of these packages, and return the variables that make Python find them."""
    copies = [shutil.copytree(package, folder / package.name) for package in packages]
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--use-pep517"]
    pip = [sys.executable, "-m", "pip", "install", *options, "--target", folder / "site"]
    subprocess.run([*pip, *copies], check=True)
    paths = [str(folder / "site"), *filter(None, [os.environ.get("PYTHONPATH")])]
    return {"PYTHONPATH": os.pathsep.join(paths)}


def write(path, samples, rate=SAMPLE_RATE, subtype=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, subtype)
    return path


def silence(seconds):
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


def tone(seconds, hertz=200, height=0.3):
    time_points = np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    return (height * np.sin(2 * np.pi * hertz * time_points)).astype(np.float32)


def blocks(samples, size=SAMPLE_RATE, rate=SAMPLE_RATE):
    return [Block(samples[first : first + size], rate) for first in range(0, len(samples), size)]


def estimates(results):
    return [result for result in results if isinstance(result, Estimate)]


def values(results):
    return np.array([[r.reading[name].value for name in DIMENSIONS] for r in results])


def wait_until(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return found


def write_outside_model(folder, extractor="peak", estimator="peak_as_activation"):
    """A model of the outside plugins, whose activation is the audio's peak."""
    card = {"format_version": 1, "name": "outside"}
    card |= {"extractor": {"name": extractor}, "estimator": {"name": estimator}}
    (folder / "card.yaml").write_text(yaml.safe_dump(card))
    return folder
