"""What a card records of how its model was made."""

from pathlib import Path
from typing import Any

from affect_sensing.evaluation.scoring import SEXES, card_scores, predict_clips
from affect_sensing.training.dataset import Part, Run
from affect_sensing.training.recipe import Recipe

ON_THE_CARD = {"name", "description", "licence", "extractor", "segments"}
"""The settings that have fields of their own."""


def recipe_for_card(recipe: Recipe) -> dict[str, Any]:
    # A card is passed on, and should not show where the data lay.
    rest = recipe.model_dump(exclude=ON_THE_CARD)
    rest["corpora"] = [
        {"path": Path(entry.path).name, **entry.model_dump(include={"weight", "leave_out"})}
        for entry in recipe.corpora
    ]
    rest["augmentation"]["noises"] = [Path(noise).name for noise in recipe.augmentation.noises]
    rest["encoder"]["source"] = Path(recipe.encoder.source).name
    if recipe.extractor.name != "whisper":
        del rest["encoder"]
    return rest


def score_test_speakers(run: Run, part: Part, model: Path) -> dict[str, Any]:
    clips = [clip for clip in part.corpus.clips if clip.speaker in part.speakers.test_speakers]
    scores = card_scores(predict_clips(model, clips, run.workers))
    return {f"{part.title}, test speakers": scores} if scores else {}


def score_left_out(run: Run, part: Part, model: Path) -> dict[str, Any]:
    """How the recipe does without this corpus. Only its test speakers are new to calibration."""
    predictions = predict_clips(model, part.corpus.clips, run.workers)
    test = part.speakers.test_speakers
    groups = {
        "": predictions,
        ", test speakers": [p for p in predictions if p.clip.speaker in test],
    }
    for name, sex in SEXES.items():
        groups[f", {name}"] = [p for p in predictions if p.clip.sex == sex]
    return {f"{part.title} left out{k}": card_scores(group) for k, group in groups.items() if group}
