import base64
import csv
import math
import re
import sys
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from statistics import correlation, fmean, pvariance
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from helpers import cli_process, silence, write

from affect_sensing.cli import evaluate
from affect_sensing.corpora.clips import Clip, Corpus
from affect_sensing.corpora.labels import Label, from_ratings
from affect_sensing.corpora.traces import Trace
from affect_sensing.errors import AffectError
from affect_sensing.evaluation import metrics
from affect_sensing.evaluation.corpus_evaluation import CorpusEvaluation
from affect_sensing.evaluation.report.findings import DimensionFindings, one_against_rest
from affect_sensing.evaluation.report.page import render
from affect_sensing.evaluation.scoring import Prediction
from affect_sensing.model.card import Card, TrainingCorpus
from affect_sensing.stream import DIMENSIONS, Dimension

FOLDER = Path("/private/study")
CARD = Card(format_version=1, name="mine", extractor={"name": "loudness"})


class Page(HTMLParser):
    """A page's elements, its text, and the text of its tables' rows."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.rows, self.text, self._in_cell = [], [], "", False
        self.feed(html)
        self.rows = [[" ".join(cell.split()) for cell in row] for row in self.rows]

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        self._in_cell &= tag not in ("td", "th")

    def handle_data(self, data):
        self.text += data
        if self._in_cell:
            self.rows[-1][-1] += data

    def row(self, start):
        return next(row for row in self.rows if row[0].startswith(start))


def predicted(name, speaker, label, value, confidence=0.5, **about):
    """A prediction of valence alone. A value of None stands for no estimate."""
    label = label if isinstance(label, Label) else Label(label)
    reading = dict.fromkeys(DIMENSIONS, Dimension()) | {"valence": Dimension(value, 0, confidence)}
    clip = Clip(FOLDER / name, speaker, {"valence": label}, **about)
    return Prediction(clip, None if value is None else reading)


def made_up(speakers, clips_each, **about):
    random = np.random.default_rng(1)
    return [
        predicted(
            f"{speaker}-{take}.wav", f"s{speaker}", label, 0.7 * label + bias + noise, **about
        )
        for speaker, bias in enumerate(random.normal(0, 0.1, speakers))
        for take, (label, noise) in enumerate(random.uniform(-1, 1, (clips_each, 2)) * (0.8, 0.2))
    ]


def evaluation_of(predictions, card=CARD, name="table"):
    corpus = Corpus(name, "", [prediction.clip for prediction in predictions])
    return CorpusEvaluation(FOLDER / "ratings.csv", corpus, card, predictions)


def page_of(predictions, card=CARD):
    return Page(render([evaluation_of(predictions, card)], "all", "report.csv"))


def overall(values, labels, speakers):
    rows = zip(map(str, speakers), labels, values, strict=True)
    return DimensionFindings(
        evaluation_of([predicted("a.wav", *row) for row in rows]), "valence"
    ).overall


def by_definition(x, y):
    r, variances = correlation(x, y), (pvariance(x), pvariance(y))
    ccc = 2 * r * math.sqrt(math.prod(variances)) / (sum(variances) + (fmean(x) - fmean(y)) ** 2)
    return r, ccc, fmean((a - b) ** 2 for a, b in zip(x, y, strict=True))


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_each_rating_is_compared_with_the_mean_of_the_others():
    panels = [[0.1, 0.3, 0.8], [0.9], [], [-0.6, -0.2]]
    own, rest, clips = one_against_rest([Label(0, ratings=tuple(panel)) for panel in panels])
    assert own.tolist() == [0.1, 0.3, 0.8, -0.6, -0.2]
    assert rest == pytest.approx([0.55, 0.45, 0.2, -0.2, -0.6])
    assert clips.tolist() == [0, 0, 0, 3, 3]
    assert not one_against_rest([from_ratings([0.5])])[0].size


def test_intervals_equal_those_from_joining_the_drawn_speakers_clips(monkeypatch):
    monkeypatch.setattr(metrics, "RESAMPLES", 200)
    random = np.random.default_rng(3)
    speakers = np.repeat(np.arange(6), [2, 9, 4, 5, 3, 7])
    y = random.uniform(-1, 1, len(speakers))
    x = 0.6 * y + random.normal(0, 0.2, 6)[speakers] + random.normal(0, 0.1, len(y))
    draws, scores = np.random.default_rng(0), []
    for _ in range(200):
        rows = np.repeat(np.arange(len(y)), draws.multinomial(6, [1 / 6] * 6)[speakers])
        scores.append(by_definition(x[rows].tolist(), y[rows].tolist()))
    expected = [by_definition(x.tolist(), y.tolist()), *np.percentile(scores, [2.5, 97.5], axis=0)]
    found = overall(x, y, speakers)
    figures = [[each.value, each.low, each.high] for each in (found.r, found.ccc, found.mse)]
    np.testing.assert_allclose(figures, np.transpose(expected))


def test_equal_labels_give_no_correlation_but_still_an_error():
    found = overall(np.linspace(0, 1, 30), np.full(30, 0.3), np.arange(30) // 5)
    assert np.isnan([found.r.value, found.r.low, found.r.high]).all()
    assert found.mse.low < found.mse.value < found.mse.high


def test_groups_bins_and_worst_clips_match_a_count_by_hand():
    predictions = [
        *(predicted(f"a{n}.wav", "ann", 0, 0.1 * (n % 5), 0.3, sex="female") for n in range(30)),
        *(predicted(f"b{n}.wav", "bob", 0, -0.1, 0.9, sex="male") for n in range(29)),
        predicted("far.wav", "bob", 0.5, -0.5, 0.9, sex="male"),
        *(predicted(f"quiet{n}.wav", "bob", 1, None, sex="male") for n in range(10)),
        predicted("mute.wav", "cy", 1, None),
    ]
    findings = DimensionFindings(evaluation_of(predictions), "valence")
    assert [(g.name, g.clips, g.coverage) for g in findings.by_sex()] == [
        ("female", 30, 1),
        ("male", 40, 0.75),
        ("not given", 1, 0),
    ]
    cy, ann, bob = findings.by_speaker()
    assert (cy.name, ann.name, bob.name) == ("cy", "ann", "bob")
    assert (ann.mse.value, ann.bias) == pytest.approx((0.06, 0.2))
    assert (bob.mse.value, bob.bias) == pytest.approx((1.29 / 30, -0.13))
    assert [p.clip.path.name for p in findings.worst()[:2]] == ["far.wav", "a4.wav"]
    bins = [(confidence, hit_rate.value) for confidence, hit_rate in findings.calibration()]
    np.testing.assert_allclose(bins, [(0.3, 0.6), (0.9, 29 / 30)])


def test_the_page_has_scores_with_intervals_coverage_and_one_listener():
    predictions = [
        predicted(p.clip.path.name, p.clip.speaker, from_ratings([mean - 0.1, mean + 0.1]), value)
        for p in made_up(6, 5)
        for mean, value in [(p.clip.labels["valence"].mean, p.reading["valence"].value)]
    ]
    pairs = [(p.reading["valence"].value, p.clip.labels["valence"].mean) for p in predictions]
    r, ccc, mse = by_definition(*zip(*pairs, strict=True))
    predictions += [predicted("quiet.wav", "s0", from_ratings([-1, 1]), None)] * 10
    page = page_of(predictions)
    _, clips, coverage, *cells = page.row("Valence")
    assert (clips, coverage) == ("40", "75.0%")
    for cell, value in zip(cells, (f"{r:.2f}", f"{ccc:.2f}", f"{mse:.3f}"), strict=True):
        assert re.fullmatch(rf"{value} [\d.]+ to [\d.]+", cell)
    assert page.row("One listener")[-1].startswith("0.040")
    assert page.row("quiet.wav")[1] == "no speech was detected"
    assert "With only 6 speakers" in page.text
    assert "These scores may be too good" not in page.text
    assert page_of(predictions).elements == page.elements


def test_the_segments_of_traced_recordings_are_not_called_clips():
    predictions = [*made_up(2, 5, sex="male"), predicted("quiet.wav", "s0", 0, None)]
    traces = {"valence": {"ann": Trace.from_samples([0, 1], [0.1, 0.2])}}
    corpus = Corpus("table", "", [replace(predictions[0].clip, traces=traces)])
    evaluation = CorpusEvaluation(FOLDER / "ratings.csv", corpus, CARD, predictions)
    page = Page(render([evaluation], "all", "report.csv"))
    findings, _, terms = page.text.rpartition("How to read this page")
    assert "11 segments of 2 speakers" in findings
    assert not re.findall(r"(?<!\.)\bclip", findings, re.IGNORECASE)  # Only a style's .clips.
    assert "traced" in terms
    assert "traced" not in page_of(predictions).text


def test_too_few_speakers_get_no_interval():
    page = page_of(made_up(4, 5))
    assert "Too few speakers for an interval" in page.text
    assert not any(" to " in cell for row in page.rows for cell in row)


def test_a_table_without_speakers_is_said_to_flatter():
    predictions = made_up(30, 1, anonymous=True)
    page = page_of(predictions)
    assert "These scores may be too good. The clips name no speaker" in page.text
    assert "By speaker" not in page.text
    assert not any(" to " in cell for row in page.rows for cell in row)
    assert {row["speaker"] for row in evaluation_of(predictions).rows()} == {None}


def test_speakers_that_the_model_learned_from_are_counted_and_scored_apart():
    speakers = {"train_speakers": ["s0", "s1"], "dev_speakers": ["s2"], "test_speakers": ["s3"]}
    record = TrainingCorpus(name="table", clips=1, **speakers)
    card = CARD.model_copy(update={"training_data": [record]})
    predictions = made_up(7, 3, split="train")
    page = page_of(predictions, card)
    assert "too good. The model was trained on 2 and tuned on 1 of the 7 speakers" in page.text
    assert [page.row(use)[1] for use in ("used to train", "used to tune", "unseen")] == [
        "6",
        "3",
        "12",
    ]
    assert evaluation_of(predictions, card, name="emodb").cautions() == []


def test_derived_dimensions_and_derived_labels_are_marked_apart():
    labels = {"power": Label(0.2), "valence": Label(0.2, derived=True), "intensity": Label(0)}
    reading = dict.fromkeys(DIMENSIONS, Dimension()) | {
        "power": Dimension(0.1, derived=True),
        "valence": Dimension(0.1),
    }
    page = page_of([Prediction(Clip(FOLDER / "a.wav", "ann", labels), reading)])
    assert page.row("Power")[0] == "Power derived dimension"
    assert page.row("Valence")[0] == "Valence derived labels"
    assert "labels of power, valence do not vary" in " ".join(page.text.split())
    assert page.row("Intensity")[2:] == ["0%", "The model never learned this dimension"]


def test_users_text_stays_text_and_the_page_needs_nothing_else(tmp_path):
    text = '=1+1<script>"&amp;{{ 7 * 7 }}$\\frac{$ 声'
    card = CARD.model_copy(update={"name": text, "description": text, "licence": text})
    heard = predicted(f"{text}\n\udcff.wav", text, 0.1, 0.2, sex=text, emotion=text)
    unread = replace(heard, reading=None, fault=f"{heard.clip.path}: {text}")
    page_path = tmp_path / "a#b.html"
    files = evaluate.report_files(page_path, [], "", overwrite=False)
    evaluate.write_report(files, [evaluation_of([heard, unread], card)], "all")

    html = page_path.read_text(encoding="utf-8")
    page = Page(html)
    assert f"“{text}”" in page.text
    assert page.row(f"{text}\\n\\udcff.wav")[1] == text
    assert not {"script", "link", "iframe"} & {tag for tag, _ in page.elements}
    links = {attributes["href"] for tag, attributes in page.elements if tag == "a"}
    assert {link for link in links if not link.startswith("#")} == {"./a%23b.csv"}
    images = [attributes["src"] for tag, attributes in page.elements if tag == "img"]
    assert len(images) == 2
    for image in images:
        drawing = base64.b64decode(image.removeprefix("data:image/svg+xml;base64,"))
        assert ElementTree.fromstring(drawing).tag.endswith("svg")

    first, second = read_csv(tmp_path / "a#b.csv")
    assert {first["speaker"], first["sex"], first["emotion"], second["no_estimate"]} == {f"'{text}"}
    assert first["file"] == f"'{text}\\n\\udcff.wav"
    assert (first["valence"], first["valence_label"], second["valence"]) == ("0.2", "0.1", "")
    assert "private" not in html + str([first, second])


def test_files_outside_the_tables_folder_are_named_without_their_place():
    names = ["/home/ann/audio/a/1.wav", "/home/ann/audio/b/1.wav"]
    evaluation = evaluation_of([predicted(name, "ann", 0, 0) for name in names])
    assert list(evaluation.names.values()) == ["a/1.wav", "b/1.wav"]


def test_the_page_does_not_grow_with_clips_or_speakers():
    small, large = (
        render([evaluation_of(made_up(*counts))], "all", "r.csv")
        for counts in [(200, 5), (1000, 20)]
    )
    assert len(large) < min(1.2 * len(small), 200_000)
    assert "900 more speakers" in large


def test_a_report_without_any_estimate_says_so():
    page = page_of([predicted("quiet.wav", "ann", 0, None)])
    assert page.row("Valence")[2:] == ["0%", "No clip got an estimate"]


@pytest.fixture
def ratings(tmp_path, sentence):
    write(tmp_path / "a.wav", sentence)
    write(tmp_path / "b.wav", sentence[::2])
    write(tmp_path / "quiet.wav", silence(1))
    table = tmp_path / "ratings.csv"
    table.write_text("file,valence\na.wav,-0.5\nb.wav,0.5\nquiet.wav,0\n")
    return table


def test_evaluate_writes_both_files_without_torch(ratings, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    result = cli_process(
        "evaluate", ratings, "--jobs=1", "--format=csv", "--report", cwd=ratings.parent
    )
    assert result.returncode == 0, result.stderr
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert imported & {"matplotlib", "torch", "scipy"} == {"matplotlib"}
    assert "the scores may be too good" in result.stderr
    (printed,) = csv.DictReader(result.stdout.splitlines())
    rows = read_csv(ratings.with_name("report.csv"))
    assert [row["file"] for row in rows] == ["a.wav", "b.wav", "quiet.wav"]
    errors = [float(r["valence"]) - float(r["valence_label"]) for r in rows if r["valence"]]
    assert fmean(np.square(errors)) == pytest.approx(float(printed["mse"]), abs=1e-3)
    page = Page(ratings.with_name("report.html").read_text(encoding="utf-8"))
    assert float(page.row("Valence")[-1]) == pytest.approx(float(printed["mse"]), abs=1e-3)
    # An earlier report may be replaced, unless it is what is being scored.
    page, table = evaluate.report_files(ratings.parent, [ratings], "", overwrite=True).marks
    assert table == ratings.with_name("report.csv")
    with pytest.raises(AffectError, match="is being scored"):
        evaluate.report_files(page, [table], "", overwrite=True)


@pytest.mark.parametrize(
    ("name", "missing", "message"),
    [
        ("ratings.html", None, "ratings.csv, which is being scored"),
        ("notes.html", None, "notes.csv, which is not from an earlier report"),
        ("index.html", None, "index.html, which is not from an earlier report"),
        ("ratings.csv", None, "ends in .html, or a folder"),
        ("a.wav/report.html", None, "cannot write the report"),
        ("x" * 250 + ".html", None, "cannot write the report"),
        ("report.html", "matplotlib", "needs matplotlib"),
        ("report.html", "jinja2", "needs jinja2"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_report_that_cannot_be_written_fails_first(ratings, monkeypatch, name, missing, message):
    for kept in ("notes.csv", "index.html"):
        ratings.with_name(kept).write_text("mine")
    before = {path: path.read_bytes() for path in ratings.parent.iterdir()}
    monkeypatch.setattr(evaluate, "Workers", lambda _: pytest.fail("scoring began"))
    if missing:
        monkeypatch.setitem(sys.modules, missing, None)
    arguments = [str(ratings), "--report", str(ratings.parent / name)]
    with pytest.raises(AffectError, match=message):
        CliRunner().invoke(evaluate.command, arguments, catch_exceptions=False)
    assert {path: path.read_bytes() for path in ratings.parent.iterdir()} == before
