"""The usual ways to do the job: one call each second, on the last five seconds."""

from collections.abc import Callable
from functools import partial

import opensmile
import torch
from timing import Job
from transformers import Wav2Vec2Model, logging

from affect_sensing.stream import SAMPLE_RATE, Floats

WAV2VEC2 = "facebook/wav2vec2-base-960h"
SEGMENT = 5 * SAMPLE_RATE


def _each_second(describe: Callable[[Floats], object], speech: Floats) -> Job:
    firsts = range(0, len(speech) - SEGMENT + 1, SAMPLE_RATE)
    calls = [(at / SAMPLE_RATE, partial(describe, speech[at : at + SEGMENT])) for at in firsts]
    return Job(calls, len(calls))


def is10() -> Callable[[Floats], Job]:
    smile = opensmile.Smile(opensmile.FeatureSet.IS10)
    return partial(_each_second, lambda segment: smile(segment, SAMPLE_RATE))


def wav2vec2() -> Callable[[Floats], Job]:
    logging.set_verbosity_error()  # It warns that the head for transcription goes unused.
    logging.disable_progress_bar()
    torch.set_num_threads(1)  # More threads would finish sooner, but count for more.
    network = Wav2Vec2Model.from_pretrained(WAV2VEC2).eval()

    @torch.inference_mode()
    def describe(segment: Floats) -> object:
        return network(torch.from_numpy(segment)[None]).last_hidden_state.mean(dim=1)

    return partial(_each_second, describe)
