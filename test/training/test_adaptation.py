"""``train --from``, and ``train`` without a recipe."""

import csv
import shutil
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
import tiny
import yaml
from helpers import SAMPLE, cli, cli_process, json_rows, silence, write

pytest.importorskip("torch", reason="torch is absent: use scripts/test")

from sklearn.linear_model import Ridge

from affect_sensing.corpora.clips import Clip, Corpus, CorpusEntry
from affect_sensing.errors import AffectError
from affect_sensing.evaluation.metrics import agreement, concordance
from affect_sensing.model.folder import load_model
from affect_sensing.training.adaptation import correction
from affect_sensing.training.adaptation.adapt import make_folds
from affect_sensing.training.adaptation.cross_validation import ScoredSegments
from affect_sensing.training.dataset import Run, make_part, prepare_examples, read_parts
from affect_sensing.training.examples import Examples
from affect_sensing.training.recipe import Recipe
from affect_sensing.training.standardising import Standardiser

SUFFIXES = ("", "_spread", "_confidence")


def write_table(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_predictions(model):
    with (model / "left_out_predictions.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def pace(clip):
    return tiny.PACES[clip.name[5]]


def adapt(folder, base, rows, **recipe):
    """Through a recipe, which unlike a bare table has no slow augmentation."""
    write_table(folder / "ratings.csv", rows)
    recipe = {"name": "mine", "corpora": [{"path": "ratings.csv"}]} | recipe
    (folder / "recipe.yaml").write_text(yaml.safe_dump(recipe))
    places = ["--output", folder / "mine", "--cache", folder.parent / "adapting-cache"]
    with tiny.in_one_process():
        return cli("train", folder / "recipe.yaml", "--from", base, *places)


def columns(rows, name, suffixes=SUFFIXES):
    return [[row[name + suffix] for suffix in suffixes] for row in rows]


@pytest.fixture(scope="module")
def clips(tiny_corpus):
    return sorted((tiny_corpus / "wav").iterdir())


@pytest.fixture(scope="module")
def adapted(tmp_path_factory, clips):
    """One rater, who hears slow speech as powerful, rates valence at random, and soon tired of
    expectation."""
    folder, random = tmp_path_factory.mktemp("adapted"), np.random.default_rng(1)
    rows = [
        {
            "file": clip,
            "speaker": clip.name[:2],
            "split": "test" if clip.name.startswith("11") else "train",
            "power": 2.5 * (1 - pace(clip)),
            "valence": random.uniform(-1, 1),
            "expectation": 0.1 if clip.name.endswith("Wa.wav") else "",
        }
        for clip in clips
    ]
    result = adapt(folder, "default", rows)
    assert result.returncode == 0, result.stderr
    return folder / "mine", result, json_rows("analyze", SAMPLE, "--model", folder / "mine")


def test_adapting_learns_the_users_scale_and_reports_before_and_after(adapted):
    folder, result, _ = adapted
    card = load_model(folder).card
    before, after, test = (scores["power"]["ccc"] for scores in card.scores.values())
    assert before < 0.3 < 0.7 < min(after, test)
    assert f"{after:.3f}" in result.stdout
    assert "after: corrected" in result.stdout
    assert "speakers left out" in result.stderr
    assert card.training_data[-1].test_speakers == ["11"]
    assert not card.dimensions["power"].derived
    assert "speakers left out" in card.dimensions["power"].calibration.fitted_on


def test_the_left_out_predictions_are_kept_and_give_the_cards_scores(adapted, clips):
    rows = read_predictions(adapted[0])
    assert {row["dimension"] for row in rows} == {"power", "valence"}
    power = {row["file"]: row for row in rows if row["dimension"] == "power"}
    assert set(power) == {clip.name for clip in clips if not clip.name.startswith("11")}
    assert len({(row["speaker"], row["fold"]) for row in rows}) == 4
    labels = [float(row["label"]) for row in power.values()]
    assert labels == pytest.approx([2.5 * (1 - tiny.PACES[name[5]]) for name in power])
    scores = load_model(adapted[0]).card.scores
    for when in ("before", "after"):
        found = agreement([float(row[when]) for row in power.values()], labels)
        on_card = scores[f"table with speakers left out, {when}"]["power"]
        assert found == pytest.approx({name: on_card[name] for name in found}, abs=1e-3)


def test_a_gain_from_stretching_alone_is_called_rescaled(adapted, clips, tmp_path):
    """The ratings are the model's own estimates, spread wider and with noise."""
    said = {
        r["file"]: float(r["before"])
        for r in read_predictions(adapted[0])
        if r["dimension"] == "power"
    }
    random, middle = np.random.default_rng(0), np.mean(list(said.values()))
    rows = [
        {"file": clip, "speaker": clip.name[:2], "power": np.clip(rating, -1, 1)}
        for clip in clips
        if clip.name in said
        for rating in [2.5 * (said[clip.name] - middle) + random.normal(0, 0.1)]
    ]
    result = adapt(tmp_path, "default", rows)
    card = load_model(tmp_path / "mine").card
    before, after = (scores["power"] for scores in card.scores.values())
    assert after["ccc"] > before["ccc"]
    assert after["r"] < before["r"] + 0.01
    assert after["change"] == "rescaled"
    assert "after: rescaled" in result.stdout
    assert "corrected" not in result.stdout + result.stderr
    assert card.dimensions["power"].derived


def test_dimensions_that_the_table_lacks_or_barely_rates_keep_every_output(adapted, sample_rows):
    assert "Expectation is unchanged. It needs at least 10 rated clips" in adapted[1].stderr
    for name in ("activation", "expectation", "intensity"):
        assert columns(adapted[2], name) == columns(sample_rows, name)


def test_a_lone_rater_teaches_no_spread(adapted, sample_rows):
    assert columns(adapted[2], "power", [""]) != columns(sample_rows, "power", [""])
    assert columns(adapted[2], "power", ["_spread"]) == columns(sample_rows, "power", ["_spread"])


def test_ratings_that_teach_nothing_change_only_the_confidence(adapted, sample_rows):
    _, result, rows = adapted
    assert "did not help valence" in result.stderr
    assert "tried, not kept" in result.stdout
    assert "did not help power" not in result.stderr
    assert columns(rows, "valence", [""]) == columns(sample_rows, "valence", [""])
    now, before = (np.mean(columns(r, "valence", ["_confidence"])) for r in (rows, sample_rows))
    assert now < before


def test_an_adapted_model_adapts_again_and_a_panel_teaches_spread(adapted, clips, tmp_path):
    rows = [
        {
            "file": clip,
            "speaker": clip.name[:2],
            "rater": rater,
            "intensity": 1 - pace(clip) + lean,
            "expectation": -0.6,
        }
        for clip in clips
        for rater, lean in (("a", -0.05), ("b", 0), ("c", 0.05))
    ]
    result = adapt(tmp_path, adapted[0], rows)
    assert result.returncode == 0, result.stderr
    assert "learned from these speakers already" in result.stderr
    again = json_rows("analyze", SAMPLE, "--model", tmp_path / "mine")
    assert columns(again, "power") == columns(adapted[2], "power")
    heard = json_rows("analyze", *clips, "--per", "file", "--jobs", 1, "--model", tmp_path / "mine")
    assert np.mean(columns(heard, "intensity", ["_spread"])) == pytest.approx(0.05, abs=0.02)
    # CCC is blind to ratings that never vary, yet their level can be learned.
    assert "Only its level is moved" in result.stderr
    assert np.mean(columns(heard, "expectation", [""])) == pytest.approx(-0.6, abs=0.02)
    assert concordance([row["intensity"] for row in heard], [1 - pace(c) for c in clips]) > 0.7


@pytest.mark.slow
def test_a_model_gains_a_dimension_that_it_lacked(tiny_model, clips, tmp_path):
    assert "intensity" not in load_model(tiny_model).card.dimensions
    rows = [{"file": clip, "intensity": 2 * (pace(clip) - 1)} for clip in clips]
    rows.append({"file": write(tmp_path / "mute.wav", silence(1)), "intensity": 0})
    result = adapt(tmp_path, tiny_model, rows)
    assert "no speech was found: 1, such as in mute.wav" in result.stderr
    assert "scores may be too good" in result.stderr
    fast, slow = (
        json_rows("analyze", clips[0].with_name(name), "--model", tmp_path / "mine")[-1]
        for name in ("03a01Wa.wav", "03a01Ta.wav")
    )
    assert fast["intensity"] > 0 > slow["intensity"]
    assert fast["intensity_spread"] is None


@pytest.mark.slow
def test_a_model_with_a_scale_and_a_ridge_shortcut_adapts(tiny_corpus, clips, tmp_path):
    network, fitting = {"cells": [8], "ridge": 2}, {"networks": 1, "max_epochs": 2}
    recipe = tmp_path / "base.yaml"
    tiny.write_recipe(recipe, tiny_corpus, network=network, fitting=fitting, rescale=True)
    with tiny.in_one_process():
        result = cli("train", recipe, "--output", tmp_path / "base", "--cache", tmp_path / "cache")
    assert result.returncode == 0, result.stderr
    ratings = [2.5 * (1 - pace(clip)) for clip in clips]
    rows = [{"file": c, "activation": rating} for c, rating in zip(clips, ratings, strict=True)]
    assert adapt(tmp_path, tmp_path / "base", rows).returncode == 0
    before, after = (
        json_rows("analyze", *clips, "--per", "file", "--jobs", 1, "--model", tmp_path / name)
        for name in ("base", "mine")
    )
    assert columns(after, "valence") == columns(before, "valence")
    was, now = (concordance([r["activation"] for r in rows], ratings) for rows in (before, after))
    assert was < 0 < 0.7 < now


@pytest.mark.slow
def test_a_spreadsheet_alone_is_enough_and_torch_is_not_needed(clips, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    for clip in clips[:12]:
        shutil.copy(clip, tmp_path)
    rows = [{"File": clip.name, "Arousal": round(3 + 7 * (pace(clip) - 1))} for clip in clips[:12]]
    write_table(tmp_path / "my ratings.csv", rows)
    options = ["--from", "default", "--scale", "1..5", "--cache", "cache"]
    result = cli_process("train", "my ratings.csv", *options, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert imported & {"onnx", "torch", "huggingface_hub"} == {"onnx"}
    card = (tmp_path / "my ratings-model" / "card.yaml").read_text()
    assert str(tmp_path) not in card
    assert json_rows("analyze", SAMPLE, "--model", tmp_path / "my ratings-model")


def test_a_file_in_two_corpora_is_refused(clips, tmp_path):
    rows = [{"file": clip, "speaker": clip.name[:2], "valence": -0.5} for clip in clips]
    write_table(tmp_path / "more.csv", [rows[0] | {"speaker": "another name"}])
    corpora = [{"path": "ratings.csv"}, {"path": "more.csv"}]
    result = adapt(tmp_path, "default", rows, corpora=corpora)
    assert result.returncode == 1
    assert f"{clips[0].name} is in two of the recipe's corpora" in result.stderr


def test_settings_that_adapting_would_ignore_are_refused(clips, tmp_path):
    rows = [{"file": clip, "valence": -0.5} for clip in clips]
    result = adapt(tmp_path, "default", rows, network={"cells": [8]})
    assert (result.returncode, "no use for the recipe's network" in result.stderr) == (1, True)
    assert "at least 10 rated clips, not 3" in adapt(tmp_path, "default", rows[:3]).stderr


@pytest.mark.parametrize(
    ("speakers", "files", "left_out", "count"),
    [(25, 50, "speakers", 10), (2, 50, "speakers", 2), (1, 4, "files", 4), (1, 1, "clips", 10)],
)
def test_folds_hold_out_the_widest_thing_there_is(tmp_path, speakers, files, left_out, count):
    clips = [
        Clip(tmp_path / f"{n % files}.wav", str(n % speakers), {}, start=n, end=n + 1)
        for n in range(50)
    ]

    def folded(clips):
        corpus = Corpus("table", "", clips)
        return make_folds([make_part("table", CorpusEntry(path="."), corpus, adapting=True)])

    (part,), unit = folded(clips)
    assert (unit, len({group.fold for group in part.groups})) == (left_out, count)
    assert sorted(clip.start for group in part.groups for clip in group.clips) == list(range(50))
    assert len(part.groups) == (speakers if left_out == "speakers" else count)
    with pytest.raises(AffectError, match="more than one stretch"):
        folded(clips[:1] * 10)


def test_examples_tell_corpus_speaker_and_fold_apart(tmp_path, clips):
    """The second table's Ann is another speaker, but one name stays in one fold."""
    for name, speakers, own in (("a", "Ann Bo", clips[:6]), ("b", "Ann Cy", clips[6:12])):
        rows = zip(own, 3 * speakers.split(), strict=True)
        write_table(
            tmp_path / f"{name}.csv", [{"file": c, "speaker": s, "power": -1} for c, s in rows]
        )
    recipe = Recipe(name="x", corpora=[{"path": "a.csv"}, {"path": "b.csv"}])
    run = Run(recipe, tmp_path, tmp_path / "cache", SimpleNamespace(map=map))
    parts, _ = make_folds(read_parts(run, adapting=True))
    prepare_examples(run, load_model("default").features, parts, tmp_path)
    examples = Examples.open(tmp_path)
    found = Counter(zip(examples.corpus, examples.speaker, examples.fold, strict=True))
    assert found == {(0, 0, 0): 3, (0, 1, 1): 3, (1, 2, 0): 3, (1, 3, 2): 3}


def test_the_regression_equals_scikit_learns_with_each_fold_left_out():
    random = np.random.default_rng(0)
    features = random.normal(size=(90, 6)).astype(np.float32)
    outputs, weights, folds = random.normal(size=90), random.uniform(1, 2, 90), np.arange(90) % 3
    targets = 0.5 * outputs + features[:, 0] + 0.3
    inputs = Standardiser(np.arange(6), np.zeros(6), np.ones(6), np.zeros((0, 6)))
    examples = type("Examples", (), {"values": features})
    _, left_out = correction.Regression(
        examples, inputs, outputs, targets, weights, folds, trusted=True, stretched=False
    ).fit()
    priors = [correction.OFFSET_PRIOR, correction.SLOPE_PRIOR] + [6 * correction.FEATURE_PRIOR] * 6
    design = np.column_stack([np.ones(90), outputs, features]) / np.sqrt(priors)
    for fold in range(3):
        rest = folds != fold
        ridge = Ridge(fit_intercept=False).fit(
            design[rest], (targets - outputs)[rest], weights[rest]
        )
        expected = outputs[~rest] + ridge.predict(design[~rest])
        assert left_out[~rest] == pytest.approx(expected, abs=1e-4)


def test_wandering_traces_seldom_pass_for_a_gain():
    """The estimates know the neighbouring folds' ratings, as those of one drifting recording do."""
    random, rows = np.random.default_rng(0), np.arange(300)
    folds, passed, found = rows // 30, 0, 0
    for _ in range(40):
        drift = random.normal(0, 0.03, 300).cumsum()
        means = np.pad(drift.reshape(10, 30).mean(axis=1), 1, "reflect")
        guessed = (means[folds] + means[folds + 2]) / 2 + random.normal(0, 0.2, 300)
        passed += ScoredSegments(rows, drift, folds, folds).raises_ccc(guessed, 0 * drift)
        heard = np.repeat(random.normal(0, 0.3, 30), 10)
        judge = ScoredSegments(rows, drift + heard, folds, folds)
        found += judge.raises_ccc(guessed + heard, 0 * drift)
    assert passed <= 4
    assert found >= 36
