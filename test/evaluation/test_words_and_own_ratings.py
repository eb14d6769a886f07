"""``evaluate`` and adapting on a table with text, and with a rating of the user's own."""

import csv
import io
import json
from pathlib import Path
from statistics import correlation

import numpy as np
import pytest
import tiny
import yaml
from helpers import cli
from word_list import PLAIN_WORDS, SAD, WARM

from affect_sensing.conversation.words.combining import overall_valence
from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import Label
from affect_sensing.evaluation.own_ratings import correlations
from affect_sensing.evaluation.scoring import Prediction
from affect_sensing.model.folder import load_model
from affect_sensing.stream import DIMENSIONS, Dimension

LINES = {SAD: -0.8, WARM: 0.8, PLAIN_WORDS: 0.0, "": 0.0}
SECRETS = (b"husband", b"Thank you", b"that box")


@pytest.fixture(autouse=True)
def _in_this_process(text_plugin):
    pytest.importorskip("torch", reason="torch is absent: use scripts/test")
    with tiny.in_one_process():
        yield


@pytest.fixture
def table(tiny_corpus, tmp_path):
    """Listeners who go by the words alone, and who hear fast speech as frustrated."""

    def table(*columns, step=2, lines=LINES):
        texts, random = list(lines), np.random.default_rng(0)
        with (tmp_path / "ratings.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, ["file", "speaker", *columns], extrasaction="ignore")
            writer.writeheader()
            for at, clip in enumerate(sorted((tiny_corpus / "wav").iterdir())[::step]):
                text = texts[at % len(texts)]
                row = {"file": clip, "speaker": clip.name[:2], "text": text}
                row |= {f"Valence_R{n}": lines[text] + random.uniform(-0.1, 0.1) for n in (1, 2)}
                writer.writerow(row | {"Frustration": round(50 * tiny.PACES[clip.name[5]])})
        return tmp_path / "ratings.csv"

    return table


def run(*arguments):
    result = cli(*arguments)
    assert result.returncode == 0, result.stderr
    return result


def assert_no_words(result, *folders):
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    for written in (result.stdout.encode(), result.stderr.encode(), *map(Path.read_bytes, files)):
        assert not any(secret in written for secret in SECRETS)


def test_all_three_valences_and_an_own_rating_are_scored_and_reported(table, tmp_path):
    path = table("Valence_R1", "Valence_R2", "text", "Frustration")
    options = ["--text-model", "word_list", "--rating", "frustration", "--format", "jsonl"]
    result = run("evaluate", path, *options, "--report", tmp_path / "out")
    rows = {(r["rating"], r["dimension"]): r for r in map(json.loads, result.stdout.splitlines())}
    voice, words, overall = (rows[None, f"{x}valence"] for x in ("", "words_", "overall_"))
    assert voice["r"] < overall["r"] < words["r"]
    assert words["coverage"] < overall["coverage"] == voice["coverage"]

    with (tmp_path / "out" / "report.csv").open(encoding="utf-8-sig") as file:
        clips = [clip for clip in csv.DictReader(file) if clip["valence"]]

    def said(clip, name):
        return Dimension(float(clip[name] or "nan"), confidence=float(clip[f"{name}_confidence"]))

    for clip in clips:
        wanted = overall_valence(said(clip, "valence"), said(clip, "words_valence")).value
        assert float(clip["overall_valence"]) == pytest.approx(wanted, abs=1e-3)
    for name in (*DIMENSIONS, "overall_valence"):
        r = correlation(*([float(c[x]) for c in clips] for x in (name, "frustration_label")))
        found = rows["frustration", name]
        assert found["r"] == pytest.approx(r, abs=2e-3)
        assert found["r_low"] < found["r_high"]
    page = (tmp_path / "out" / "report.html").read_text()
    assert all(part in page for part in ("Words valence", "Overall valence", "Your rating of"))
    assert_no_words(result, tmp_path / "out")
    run("evaluate", path, *options, "--report", tmp_path / "out")  # It may replace its own report.


@pytest.mark.parametrize(
    ("top", "code", "options", "is_refused"),
    [
        (5, 99, [], True),
        (7, -9, [], True),
        (100, 999, [], True),
        (100, 99, [], False),
        (5, 99, ["--scale", "frustration=0..100"], False),
    ],
)
def test_a_code_for_a_missing_rating_is_refused(
    tiny_corpus, tmp_path, top, code, options, is_refused
):
    clips = sorted((tiny_corpus / "wav").iterdir())
    rows = (f"{clip},{rating}\n" for clip, rating in zip(clips, (1, top, code, code), strict=False))
    (tmp_path / "ratings.csv").write_text("file,frustration\n" + "".join(rows))
    result = cli("corpus", tmp_path / "ratings.csv", "--rating", "frustration", *options)
    assert result.returncode == is_refused, result.stderr
    assert result.stderr.count("far from the others") == 2 * is_refused


def test_an_own_rating_needs_no_dimension_and_no_scale(table):
    path = table("Frustration", step=10)
    lines = run("evaluate", path, "--rating", "Frustration").stdout.splitlines()
    assert lines[0].split()[1:] == [
        "rating",
        "dimension",
        "clips",
        "coverage",
        "r",
        "r_low",
        "r_high",
    ]
    assert [line.split()[2] for line in lines[2:]] == list(DIMENSIONS)
    assert "own scale" in run("corpus", path, "--rating", "Frustration").stdout


def test_the_text_model_is_loaded_only_for_text(table):
    options = ["--text-model", "absent", "--format", "csv"]
    result = run("evaluate", table("Valence_R1", "Frustration", step=10), *options)
    (row,) = csv.DictReader(io.StringIO(result.stdout))
    assert (row["dimension"], list(row)[-1]) == ("valence", "confidence_auc")
    result = cli("evaluate", table("Valence_R1", "text", step=10), *options)
    assert (result.returncode, "unknown text model 'absent'" in result.stderr) == (1, True)


def test_an_own_ratings_interval_is_over_speakers():
    """More clips of the same few people make it no narrower."""
    people = np.random.default_rng(0).uniform(-1, 1, (8, 2))

    def interval(people, copies, heard=True):
        predictions = [
            Prediction(
                Clip(Path("a.wav"), str(speaker), {"stress": Label(50 * (rating + value))}),
                dict.fromkeys(DIMENSIONS, Dimension(value)) if heard else None,
            )
            for speaker, (rating, value) in enumerate(people)
        ]
        return next(correlations("stress", predictions * copies)).r

    assert interval(people, 20) == pytest.approx(interval(people, 1))
    assert interval(people, 1).low < interval(people, 1).value < interval(people, 1).high
    assert np.isnan(interval(people[:4], 20).low)
    assert np.isnan(interval(people, 1, heard=False).value)


def adapt(path, tmp_path):
    recipe = tmp_path / "recipe.yaml"
    recipe.write_text(yaml.safe_dump({"name": "mine", "corpora": [{"path": path.name}]}))
    places = ["--output", tmp_path / "mine", "--cache", tmp_path.parent / "adapting-cache"]
    result = run("train", recipe, "--from", "default", "--text-model", "word_list", *places)
    assert_no_words(result, tmp_path / "mine", tmp_path.parent / "adapting-cache")
    return result, load_model(tmp_path / "mine").card


def test_adapting_fits_the_weights_to_listeners_who_ignore_the_words(table, tmp_path):
    """The text model has these two lines the wrong way round."""
    path = table("Valence_R1", "Valence_R2", "text", step=1, lines={SAD: 0.6, WARM: -0.6})
    result, card = adapt(path, tmp_path)
    assert card.words.share < 0.2
    assert "speakers left out" in card.words.fitted_on
    assert f"The words now get {card.words.share:.0%}" in result.stderr
    before, after = (scores["overall_valence"] for scores in card.scores.values())
    assert (after["change"], after["ccc"] > before["ccc"] + 0.2) == ("corrected", True)

    options = ["--text-model", "word_list", "--split", "all", "--format", "jsonl"]
    lines = run("evaluate", path, "--model", tmp_path / "mine", *options).stdout.splitlines()
    assert json.loads(lines[-1])["r"] > before["r"] + 0.2


def test_the_row_before_adapting_is_that_of_evaluate(table, tmp_path):
    path = table("Valence_R1", "text", step=1)
    before, _ = (scores["overall_valence"] for scores in adapt(path, tmp_path)[1].scores.values())
    options = ["--text-model", "word_list", "--split", "all", "--format", "jsonl"]
    row = json.loads(run("evaluate", path, *options).stdout.splitlines()[-1])
    assert before == pytest.approx({name: row[name] for name in before}, abs=2e-3)


@pytest.mark.parametrize(
    ("lines", "remark"),
    [
        ({SAD: -0.5, "": 0.5, " ": 0, "-": 0, "NA": 0, "[BLANK_AUDIO]": 0}, "They need text in"),
        ({PLAIN_WORDS: 0.0}, "as no others did better"),
    ],
)
def test_weights_that_show_no_gain_are_not_kept(table, tmp_path, lines, remark):
    result, card = adapt(table("Valence_R1", "text", step=1, lines=lines), tmp_path)
    assert card.words is None
    assert remark in result.stderr
