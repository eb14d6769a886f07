"""An adapted model keeps its labels, or says that it has none."""

import csv
import shutil

import numpy as np
import pytest
import tiny
import yaml
from helpers import cli, json_rows

pytest.importorskip("torch", reason="torch is absent: use scripts/test")

from affect_sensing.conversation.labels import label, likeliest
from affect_sensing.model.card import LabelRule
from affect_sensing.model.folder import load_model
from affect_sensing.stream import DIMENSIONS, Dimension
from affect_sensing.training.adaptation.label_rule import carry_over
from affect_sensing.training.saving import write_card

RULE = LabelRule(
    classes={
        "neutral": {"intercept": 2},
        "angry": {"intercept": 0, "weights": {"activation": 5, "valence": -5}},
        "happy": {"intercept": 0, "weights": {"valence": 7}},
    },
    least_confidence=0.5,
)


def readings(activations, valences, confidences):
    return [
        dict.fromkeys(DIMENSIONS, Dimension())
        | {"activation": Dimension(a, confidence=c), "valence": Dimension(v, confidence=c)}
        for a, v, c in zip(activations, valences, confidences, strict=True)
    ]


@pytest.fixture
def cues():
    return np.random.default_rng(0).uniform([-0.7, -0.7, 0.3], [0.7, 0.7, 0.9], (400, 3)).T


def test_a_shift_a_stretch_and_a_new_calibration_are_undone(cues):
    activation, valence, confidence = cues
    before = readings(*cues)
    after = readings(1.3 * activation - 0.1, 0.6 * valence + 0.4, 0.6 * confidence)
    carried = carry_over(RULE, before, after)
    wanted = [likeliest(RULE, each) for each in before]
    assert {name for name, _ in wanted} == {"neutral", "angry", "happy"}
    assert carried.least_confidence == pytest.approx(0.6 * RULE.least_confidence)

    def share_kept(rule):
        found = (likeliest(rule, each) for each in after)
        return np.mean(
            [a[0] == b[0] and abs(a[1] - b[1]) < 0.02 for a, b in zip(wanted, found, strict=True)]
        )

    assert share_kept(RULE) < 0.5
    assert share_kept(carried) > 0.98


def test_a_rule_whose_cues_did_not_change_gives_the_same_labels(cues):
    before = readings(*cues)
    carried = carry_over(RULE, before, before)
    assert [label(carried, each) for each in before] == [label(RULE, each) for each in before]


@pytest.mark.parametrize("width", [1, 0.1], ids=["varied speech", "calm speech"])
def test_a_rule_is_dropped_if_the_new_values_do_not_tell_the_old(cues, width):
    activation, valence = width * cues[:2]
    before, after = (readings(activation, each, cues[2]) for each in (valence, valence[::-1]))
    assert carry_over(RULE, before, after) is None


@pytest.mark.slow
def test_the_adapted_model_labels_as_its_base_did_or_says_why_not(tiny_corpus, tmp_path):
    clips = sorted((tiny_corpus / "wav").iterdir())
    base = shutil.copytree(load_model("default").folder, tmp_path / "base")
    random = np.random.default_rng(0)

    def turns(model):
        return json_rows("analyze", *clips, "--per", "turn", "--jobs", 1, "--model", model)

    def adapt(name, ratings):
        with (tmp_path / "ratings.csv").open("w", newline="") as file:
            rows = ([clip, clip.name[:2], rating] for clip, rating in ratings.items())
            csv.writer(file).writerows([["file", "speaker", "valence"], *rows])
        recipe = tmp_path / "recipe.yaml"
        recipe.write_text(yaml.safe_dump({"name": name, "corpora": [{"path": "ratings.csv"}]}))
        places = ["--output", tmp_path / name, "--cache", tmp_path.parent / "adapting-cache"]
        with tiny.in_one_process():
            result = cli("train", recipe, "--from", base, *places)
        assert result.returncode == 0, result.stderr
        return result.stderr

    said = {clips[0].parent / row["file"]: row["valence"] for row in turns(base)}
    middle, deviation = np.median(list(said.values())), np.std(list(said.values()))
    high = {"intercept": -3 * middle / deviation, "weights": {"valence": 3 / deviation}}
    # No values belie surprised. The shift keeps the lower half ordinary, as neutral needs.
    rule = LabelRule(classes={"neutral": {"intercept": 0}, "surprised": high})
    write_card(load_model(base).card, base, labels=rule)

    shifted = {clip: np.clip(value - middle + 0.3, -1, 1) for clip, value in said.items()}
    assert "unsure" not in adapt("shifted", shifted)
    pairs = list(zip(turns(base), turns(tmp_path / "shifted"), strict=True))
    assert np.mean([new["valence"] - old["valence"] for old, new in pairs]) > 0.2
    pairs = [(old, new) for old, new in pairs if old["label"] != "unsure"]
    assert {old["label"] for old, _ in pairs} == {"neutral", "surprised"}
    assert np.mean([old["label"] == new["label"] for old, new in pairs]) >= 0.85

    # Listeners who hear something else altogether: the pace, less what the model knows of it.
    paces = np.array([tiny.PACES[clip.name[5]] for clip in said])
    values = np.array(list(said.values()))
    rest = paces - np.polyval(np.polyfit(values, paces, 1), values)
    ratings = np.clip(0.4 * rest / rest.std() + random.normal(0, 0.02, len(rest)), -1, 1)
    assert "every label will be unsure" in adapt("other", dict(zip(said, ratings, strict=True)))
    assert load_model(tmp_path / "other").card.labels is None
