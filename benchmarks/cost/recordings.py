"""``analyze`` and the Python interface, start to finish, on recordings as users bring them."""

import sys
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import signals
import soundfile
import soxr
from timing import Table, python_process

from affect_sensing.audio.files import read_mono
from affect_sensing.stream import SAMPLE_RATE, Floats

sys.path.append(str(Path(__file__).parents[2] / "test"))
import recorder

CLIPS, CLIP_SECONDS = 5000, 2
MINUTES = 30
CAMERA_RATE, FRAME_RATE = 48_000, 25
START_ROUNDS = 7
DOORS = {
    "analyze": ("-m", "affect_sensing", "analyze", "--format", "csv"),
    "Python": ("-c", "import sys, affect_sensing as a; a.Analyzer().analyze(sys.argv[1])"),
}
COLUMNS = ["", "CPU s", "against, CPU s", "ratio", "peak MB", "against, peak MB"]

Figures = tuple[float, float]


def tables(scale: float) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as name:
        folder, seconds = Path(name), round(60 * MINUTES * scale)
        clips, joined = write_clips(folder, round(CLIPS * scale))
        rows = []
        for door, words in DOORS.items():
            one_clip = _least(*words, next(clips.iterdir()))
            rows += [
                _row(
                    f"{door}: one clip, the imports",
                    one_clip,
                    _least("-c", "import numpy, onnxruntime"),
                ),
                _row(
                    f"{door}: clips, one file",
                    *(python_process(*words, p) for p in (clips, joined)),
                ),
            ]
        video, wave, short_video, bag, short_bag = (
            python_process(*DOORS["analyze"], write(folder / name, length))
            for write, name, length in (
                (write_video, "long.mp4", seconds),
                (write_wave, "long.wav", seconds),
                (write_video, "short.mp4", seconds // 10),
                (write_bag, "long", seconds),
                (write_bag, "short", seconds // 10),
            )
        )
    rows += [
        _row("analyze: video, WAV", video, wave),
        _row("analyze: video, a tenth", video, short_video),
        _row("analyze: six-channel bag, a tenth", bag, short_bag),
    ]
    title = f"{CLIPS * scale:,g} clips of {CLIP_SECONDS} s, and recordings of {seconds:,} s"
    yield title, COLUMNS, rows


def write_clips(folder: Path, count: int) -> tuple[Path, Path]:
    """A folder of clips, and one file with the same audio: the sample, over and over."""
    (folder / "clips").mkdir()
    clips = np.resize(read_mono(signals.SAMPLE), (count, CLIP_SECONDS * SAMPLE_RATE))
    with soundfile.SoundFile(folder / "joined.wav", "w", SAMPLE_RATE, 1, "PCM_16") as joined:
        for number, clip in enumerate(clips):
            soundfile.write(folder / "clips" / f"{number:05}.wav", clip, SAMPLE_RATE)
            joined.write(clip)
    return folder / "clips", folder / "joined.wav"


def write_wave(path: Path, seconds: int) -> Path:
    """The video's sound, at its rate and in stereo."""
    with soundfile.SoundFile(path, "w", CAMERA_RATE, 2, "PCM_16") as file:
        for second in _seconds(seconds, 2):
            file.write(second)
    return path


def write_video(path: Path, seconds: int) -> Path:
    """Stereo AAC, beside pictures of 2 Mbit/s. Those are never decoded, so they are noise."""
    picture = np.random.default_rng(0).bytes(10_000)
    with av.open(str(path), "w") as file:
        video = file.add_stream("mjpeg", FRAME_RATE, width=128, height=96, pix_fmt="yuvj420p")
        sound = file.add_stream("aac", CAMERA_RATE, layout="stereo", options={"aac_coder": "fast"})
        for number, second in enumerate(_seconds(seconds, 2)):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(second.T), "fltp", "stereo")
            frame.rate, frame.pts = CAMERA_RATE, number * CAMERA_RATE
            file.mux(sound.encode(frame))
            for index in range(number * FRAME_RATE, (number + 1) * FRAME_RATE):
                packet = av.Packet(picture)
                packet.stream, packet.time_base = video, Fraction(1, FRAME_RATE)
                packet.pts = packet.dts = index
                file.mux(packet)
        file.mux(sound.encode())
    return path


def write_bag(path: Path, seconds: int) -> Path:
    """An array's six channels at 48 kHz, in messages of 20 ms."""
    messages = recorder.info(CAMERA_RATE, 6)
    for number, second in enumerate(_seconds(seconds, 6)):
        samples = (second * 32_767).astype("<i2")
        messages += recorder.audio(samples, rate=CAMERA_RATE, size=CAMERA_RATE // 50, at=number)
    return Path(recorder.record(path, messages))


def _seconds(count: int, channels: int) -> Iterator[Floats]:
    """The sample over and over, a second at a time, and fainter in each further channel."""
    sample = soxr.resample(read_mono(signals.SAMPLE), SAMPLE_RATE, CAMERA_RATE)
    gains = np.linspace(0.9, 0.6, channels, dtype=np.float32)
    for first in range(0, count * CAMERA_RATE, CAMERA_RATE):
        yield sample.take(np.arange(first, first + CAMERA_RATE), mode="wrap")[:, None] * gains


def _least(*words: object) -> Figures:
    return min(python_process(*words) for _ in range(START_ROUNDS))


def _row(name: str, own: Figures, other: Figures) -> list[str]:
    seconds = (f"{figure:.2f}" for figure in (own[0], other[0], own[0] / other[0]))
    return [name, *seconds, f"{own[1]:.0f}", f"{other[1]:.0f}"]
