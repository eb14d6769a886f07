"""The least plugin of each kind, and faulty ones, for the tests. examples/ has one to copy."""

import time

import numpy as np

from affect_sensing.plugins import Block, Clip, Dimension, Label


class Beeps:
    """One beep between silences."""

    live = False

    def __init__(self, context, *, height: float = 0.5):
        self.height = height

    def run(self, deliver):
        beep = self.height * np.sin(np.arange(24_000) * np.pi / 2)
        deliver(Block(np.pad(beep, 16_000).astype(np.float32)[:, None], 16_000))

    def close(self):
        pass


class AnySound:
    """Anything but silence."""

    frame_length = 160

    def detect(self, frames):
        return frames.any(axis=1).astype(np.float32)

    def reset(self):
        pass


class Peak:
    names = ("peak",)

    def __init__(self, folder):
        pass

    def extract(self, samples, start):
        return np.array([samples.max()])

    def reset(self):
        pass


class PeakAsActivation:
    def __init__(self, model):
        pass

    def estimate(self, features):
        return {"activation": Dimension(float(features.values[0]), 0.1, 0.5)}

    def reset(self):
        pass


class NamedValues:
    credit = "Made up"

    def recognises(self, path):
        return (path / "named_values").exists()

    def read(self, path):
        files = path.glob("*.wav")
        return [Clip(file, file.stem, {"activation": Label(float(file.stem))}) for file in files]


def refuse_loud(values):
    if np.max(values) > 0.9:
        raise ZeroDivisionError("too loud")


class FaultySource(Beeps):
    """Fails in the middle of its first beep, and works when it is made again."""

    live = True
    runs = 0

    def run(self, deliver):
        FaultySource.runs += 1
        if FaultySource.runs == 1:
            time.sleep(6)  # A live source does not wait for subscribers.
            deliver(Block(np.full((24_000, 1), 0.25, np.float32), 16_000))
            refuse_loud(1)
        super().run(deliver)


class FaultyDetector(AnySound):
    def detect(self, frames):
        refuse_loud(frames)
        return super().detect(frames)


class FaultyExtractor(Peak):
    def extract(self, samples, start):
        refuse_loud(samples)
        return super().extract(samples, start)


class SlowExtractor(Peak):
    def extract(self, samples, start):
        time.sleep(0.5)
        return super().extract(samples, start)


class FaultyEstimator(PeakAsActivation):
    def estimate(self, features):
        refuse_loud(features.values)
        return super().estimate(features)


class AllAlike:
    """Everybody has the same voice."""

    threshold = 0.25

    def embed(self, samples):
        return np.ones(3)


class FaultyEmbedder(AllAlike):
    def embed(self, samples):
        raise RuntimeError("no print")
