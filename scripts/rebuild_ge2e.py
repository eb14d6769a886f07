"""Builds the speaker network from Resemblyzer's weights, and fits its projection.

Usage: scripts/with-env python scripts/rebuild_ge2e.py Resemblyzer-0.1.4-py3-none-any.whl DATA

``pip download --no-deps resemblyzer==0.1.4`` gets the wheel. DATA holds the public corpora, as for
``affect-sensing scorecard``, with banglaser, emodb and splits.csv. Only their train speakers are
read. It needs the extra ``train``, and about five minutes of one core.
"""

import argparse
import csv
import io
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import scipy.linalg
import torch
from numpy.typing import NDArray
from onnxruntime.quantization import quantize_dynamic

from affect_sensing.conversation.voices.ge2e import NETWORK, WINDOW, speech_spectra
from affect_sensing.corpora.clips import Clip, read_corpus
from affect_sensing.corpora.splits import sample
from affect_sensing.evaluation import acoustics
from affect_sensing.evaluation.scorecard.data import ScorecardData
from affect_sensing.stream import SAMPLE_RATE, Audio, Floats
from affect_sensing.support.console import progress
from affect_sensing.support.inference import Network, open_network
from affect_sensing.training.graph import Graph
from affect_sensing.turns.taking import TurnSettings, TurnTaker

Array = NDArray[Any]

CORPORA = {"crema-d": "crema-d", "banglaser": "banglaser", "emodb": "emodb", "readers": "unrated"}
CLIPS_A_SPEAKER = 30
# Another speed gives another voice, which counts as another person.
SPEEDS = (1.0, 0.88, 1.13)
LAYERS, WIDTH, BANDS = 3, 256, 40
PITCH_BINS = 100
NETWORK_FEATURES = (1 + 2 * LAYERS) * WIDTH
FEATURES = NETWORK_FEATURES + 2 * BANDS + PITCH_BINS
DISCRIMINANTS = 96
DISCRIMINANT_RIDGE = 0.15
# Emotion lasts for a turn, while what the words do to a print averages out, so it counts for more.
EMOTION_WEIGHT = 5.0
# The original embedding knows thousands of speakers, so it is kept too, only mildly whitened.
ORIGINAL_RIDGE = 2.0
ORIGINAL_WEIGHT = 0.6
# How sharply the likeliest training voices are picked, and how much of their mean is taken away.
COHORT_SHARPNESS = 4.0
COHORT_WEIGHT = 1.2


def read_weights(wheel: Path) -> dict[str, Floats]:
    saved = io.BytesIO(zipfile.ZipFile(wheel).read("resemblyzer/pretrained.pt"))
    state = torch.load(saved, map_location="cpu", weights_only=True)["model_state"]
    return {name: tensor.numpy() for name, tensor in state.items()}


def mel_filters() -> Floats:
    """Slaney's, as in librosa, of shape (bins, bands)."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / step, BANDS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(WINDOW, 1 / SAMPLE_RATE)
    triangles = [np.interp(hertz, edges[band : band + 3], [0, 1, 0]) for band in range(BANDS)]
    return np.asarray(np.transpose(triangles) * 2 / (edges[2:] - edges[:-2]), np.float32)


def halved(graph: Graph, values: Array) -> str:
    """A constant that is stored in 16 bits, and so is also left alone by the quantiser."""
    return graph.add("Cast", values.astype(np.float16), to=onnx.TensorProto.FLOAT)


def add_lstm(graph: Graph, mels: str, weights: dict[str, Floats]) -> list[str]:
    """Each layer's outputs, of shape (frames, WIDTH)."""
    steps, layers = graph.add("Unsqueeze", mels, np.array([1])), []
    for layer in range(LAYERS):
        inputs, recurrent, *biases = (
            # ONNX orders the gates in another way than torch.
            weights[f"lstm.{name}_l{layer}"].reshape(4, WIDTH, -1)[[0, 3, 1, 2]]
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        matrices: list[Any] = [each.reshape(1, 4 * WIDTH, -1) for each in (inputs, recurrent)]
        if layer == 0:  # Linear power has too wide a range for int8.
            matrices = [halved(graph, each) for each in matrices]
        bias = np.concatenate(biases).reshape(1, -1)
        outputs = graph.add("LSTM", steps, *matrices, bias, hidden_size=WIDTH)
        steps = graph.add("Squeeze", outputs, np.array([1]))
        layers.append(graph.add("Squeeze", steps, np.array([1])))
    return layers


def add_moments(graph: Graph, frames: str, shares: str) -> list[str]:
    """The mean and the deviation over the frames. Their ``shares`` have the shape (1, frames)."""
    mean = graph.add("MatMul", shares, frames)
    centred = graph.add("Sub", frames, mean)
    variance = graph.add("MatMul", shares, graph.add("Mul", centred, centred))
    return [mean, graph.add("Sqrt", variance)]


def add_spectrum(graph: Graph, mels: str) -> list[str]:
    """The log bands' means and deviations, and the mean of the bins that show the harmonics."""
    loudness = graph.add("Pow", graph.add("ReduceSum", mels, np.array([1])), np.array(0.25, "f"))
    shares = graph.add("LpNormalization", graph.add("Transpose", loudness), p=1)
    bands = graph.add("Log", graph.add("Add", mels, np.array(1e-6, "f")))
    bins = graph.add("Add", graph.slice("spectra", 0, PITCH_BINS), np.array(1e-4, "f"))
    return [*add_moments(graph, bands, shares), graph.add("MatMul", shares, graph.add("Log", bins))]


def add_features(graph: Graph, weights: dict[str, Floats]) -> None:
    """The original embedding, each layer's moments and the spectrum, of shape (1, FEATURES)."""
    mels = graph.add("MatMul", "spectra", halved(graph, mel_filters()))
    layers = add_lstm(graph, mels, weights)
    hidden, first = layers[-1], np.array([0])
    frames = graph.add("Shape", hidden, end=1)
    settled = graph.add("Slice", hidden, graph.add("Div", frames, np.array([2])), frames, first)
    linear = graph.add("MatMul", settled, halved(graph, weights["linear.weight"].T))
    rectified = graph.add("Relu", graph.add("Add", linear, weights["linear.bias"]))
    original = graph.add("ReduceMean", graph.add("LpNormalization", rectified), first)
    # A product with equal shares is several times as fast as ReduceMean.
    ones = graph.add("Expand", np.ones((1, 1), "f"), frames)
    shares = graph.add("LpNormalization", ones, p=1)
    moments = [moment for layer in layers for moment in add_moments(graph, layer, shares)]
    graph.add("Concat", original, *moments, *add_spectrum(graph, mels), axis=1, name="features")


def save(graph: Graph, output: str, size: int, path: Path) -> None:
    model = graph.build("ge2e", {"spectra": ["frames", WINDOW // 2 + 1]}, {output: [1, size]})
    # With 7 bits, the sums cannot overflow on processors without VNNI.
    quantize_dynamic(model, path, ["LSTM"], per_channel=True, reduce_range=True)


def train_speakers(data: Path) -> dict[tuple[str, str], list[Clip]]:
    with (data / "splits.csv").open() as file:
        splits = {(row["corpus"], row["speaker"]): row["split"] for row in csv.DictReader(file)}
    speakers = defaultdict(list)
    for corpus, reader in CORPORA.items():
        for clip in read_corpus(data / corpus, reader).clips:
            if splits.get((corpus, clip.speaker), clip.split) == "train":
                speakers[corpus, clip.speaker].append(clip)
    return speakers


def disturb(samples: Floats, data: ScorecardData, random: np.random.Generator) -> Floats:
    """Each reader has a room and a phone of their own, which must not pass for their voice."""
    if random.random() < 0.5:
        room = acoustics.read_room(data.rooms[random.integers(len(data.rooms))])
        samples = acoustics.reverberate(samples, room[: SAMPLE_RATE // 2])
    if random.random() < 0.6:
        noise = acoustics.read_noise(data.noises[random.integers(len(data.noises))])
        samples = acoustics.add_noise(samples, noise, random.uniform(10, 35), random)
    length = 1 << len(samples).bit_length()
    octaves = np.log2(np.maximum(np.fft.rfftfreq(length, 1 / SAMPLE_RATE) / 62.5, 1))
    gains_db = np.interp(octaves, np.arange(8), random.normal(0, 2, 8))
    coloured = np.fft.irfft(np.fft.rfft(samples, length) * 10 ** (gains_db / 20))
    return np.asarray(coloured[: len(samples)], np.float32)


def examples(folder: Path, network: Network) -> Iterator[tuple[str, str, str, Floats]]:
    """The corpus, the voice, the emotion and the features of each second of speech."""
    data, random = ScorecardData(folder, "dev"), np.random.default_rng(0)
    turns, speakers = TurnTaker(TurnSettings()), train_speakers(folder)
    for (corpus, speaker), clips in progress(speakers.items(), "Listening", len(speakers)):
        for clip in sample(clips, CLIPS_A_SPEAKER):
            pieces = turns.push(Audio(np.pad(clip.read(), SAMPLE_RATE // 2), 0)) + turns.flush()
            if sum(piece.duration for piece in pieces) < 1.2:
                continue
            for speed in SPEEDS:
                speech = acoustics.change_speed(np.concatenate([p.samples for p in pieces]), speed)
                if random.random() < 0.5:
                    speech = disturb(speech, data, random)
                count = int(len(speech) / SAMPLE_RATE + 0.5)
                for start in np.linspace(0, len(speech) - SAMPLE_RATE, count).astype(int):
                    spectra = speech_spectra(speech[start : start + SAMPLE_RATE])
                    features = network.run(None, {"spectra": spectra})[0][0]
                    yield corpus, f"{corpus} {speaker} {speed}", clip.emotion, features


def group_means(rows: Array, names: Array) -> Array:
    """For each row, the mean of the rows of its name."""
    means = np.empty_like(rows)
    for name in np.unique(names):
        means[names == name] = rows[names == name].mean(axis=0)
    return means


def fit_projections(
    corpora: Array, voices: Array, emotions: Array, rows: Array
) -> tuple[Array, Array]:
    """The discriminants of the rows, and the whitening of their original embedding.

    Both keep what differs between the voices of a corpus, and not within one voice's speech.
    """
    own = group_means(rows, voices)
    within, between = np.cov((rows - own).T), np.cov((own - group_means(rows, corpora)).T)
    # The speeds of one speaker share their emotions, which makes the means steadier.
    speakers = np.array([voice.rpartition(" ")[0] for voice in voices])
    shifts = group_means(rows, np.char.add(speakers, emotions)) - group_means(rows, speakers)
    unwanted = within + EMOTION_WEIGHT * np.cov(shifts.T) + DISCRIMINANT_RIDGE * np.eye(FEATURES)
    _, discriminants = scipy.linalg.eigh(between, unwanted)
    variances, axes = np.linalg.eigh(within[:WIDTH, :WIDTH])
    return discriminants[:, -DISCRIMINANTS:], axes / np.sqrt(variances + ORIGINAL_RIDGE)


def unit_rows(rows: Array) -> Array:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def add_print(
    graph: Graph, corpora: Array, voices: Array, emotions: Array, features: Array
) -> None:
    """From the features to the print, as fitted on these examples."""
    mean, scale = features.mean(axis=0), features.std(axis=0) + 1e-3
    for units in scale[:NETWORK_FEATURES].reshape(-1, WIDTH):
        units[:] = np.sqrt(np.mean(units**2))
    rows = (features - mean) / scale
    standard = graph.add("Div", graph.add("Sub", "features", mean), scale)

    parts, known = [], []
    projections = fit_projections(corpora, voices, emotions, rows)
    for matrix, weight in zip(projections, (1.0, ORIGINAL_WEIGHT), strict=True):
        projected = graph.add(
            "MatMul", graph.slice(standard, 0, len(matrix)), halved(graph, matrix)
        )
        parts.append(graph.times(graph.add("LpNormalization", projected), weight))
        known.append(weight * unit_rows(rows[:, : len(matrix)] @ matrix))
    prints = unit_rows(np.hstack(known))
    cohort = np.array([prints[voices == voice].mean(axis=0) for voice in np.unique(voices)])
    add_centring(graph, graph.add("LpNormalization", graph.add("Concat", *parts, axis=1)), cohort)


def add_centring(graph: Graph, voice_print: str, cohort: Array) -> None:
    """Take away the mean of the cohort's similar voices.

    Otherwise two children, say, are more alike than two strangers, and need another threshold.
    """
    means = halved(graph, cohort)
    sharpness = (COHORT_SHARPNESS / np.linalg.norm(cohort, axis=1)).astype(np.float32)
    likeness = graph.add("Mul", graph.add("Gemm", voice_print, means, transB=1), sharpness)
    shared = graph.add("MatMul", graph.add("Softmax", likeness), means)
    graph.add("Sub", voice_print, graph.times(shared, COHORT_WEIGHT), name="print")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("wheel", type=Path)
    parser.add_argument("data", type=Path)
    options = parser.parse_args()

    graph = Graph()
    add_features(graph, read_weights(options.wheel))
    with tempfile.TemporaryDirectory() as folder:
        save(graph, "features", FEATURES, path := Path(folder, "features.onnx"))
        found = list(examples(options.data, open_network(path)))
    corpora, voices, emotions, features = map(np.array, zip(*found, strict=True))
    add_print(graph, corpora, voices, emotions, features)
    save(graph, "print", DISCRIMINANTS + WIDTH, NETWORK)
    print(f"Fitted on {len(features):,} seconds of {len(set(voices))} voices")


if __name__ == "__main__":
    main()
