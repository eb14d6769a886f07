"""For fitting inside a test: examples with no audio behind them."""

import numpy as np

from affect_sensing.studies.recipe import StudyRecipe
from affect_sensing.studies.trainer import StudyTrainer
from affect_sensing.training.examples import VALUES, Examples


def make_examples(values, targets, lengths, speakers=None):
    last, zeros = np.cumsum(lengths) - 1, np.zeros(len(lengths), np.int64)
    durations = np.linspace(1, 5, len(values), dtype=np.float32)
    return Examples(
        values=np.asarray(values, np.float32),
        targets=np.asarray(targets, np.float32),
        durations=durations,
        ends=durations,
        clip=np.zeros(len(values), np.int64),
        first=last - lengths + 1,
        last=last,
        rated=np.ones((len(lengths), 5), bool),
        neutral=np.ones(len(lengths), bool),
        speaker=zeros if speakers is None else np.array(speakers),
        weight=np.ones(len(lengths), np.float32),
        **dict.fromkeys(("corpus", "fold", "group", "split", "copy"), zeros),
    )


def save_examples(examples, folder):
    np.save(folder / VALUES, examples.values)
    examples.save_columns(folder)


def study_trainer(**settings):
    return StudyTrainer(StudyRecipe(name="x", corpora=[{"path": ""}], **settings))
