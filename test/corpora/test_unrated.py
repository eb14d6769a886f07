import csv
import io
import shutil

import numpy as np
import pytest
from helpers import SAMPLE, cli, write

from affect_sensing.corpora.clips import read_corpus
from affect_sensing.corpora.splits import clips_in_split
from affect_sensing.errors import AffectError
from affect_sensing.model.card import Card

SPEAKERS = "speaker,age,sex,split\n0001,6,f,dev\nBen,,male,train\n"


@pytest.fixture
def folder(tmp_path):
    for name in ("children/0001/a.wav", "children/0001/b.wav", "Ben/monday/a.wav"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        write(tmp_path / name, np.zeros(8000))
    (tmp_path / "speakers.csv").write_text(SPEAKERS)
    return tmp_path


def test_the_table_tells_of_each_folders_speaker(folder):
    corpus = read_corpus(folder, options={"credit": "Ours"})
    assert (corpus.name, corpus.credit, len(corpus.clips)) == ("unrated", "Ours", 3)
    facts = {(c.speaker, c.age, c.sex, c.split) for c in corpus.clips}
    assert facts == {("0001", 6, "female", "dev"), ("Ben", None, "male", "train")}
    assert not any(clip.labels for clip in corpus.clips)


def test_another_folders_namesake_is_left_out_aloud_until_the_corpus_is_named(folder, capsys):
    learned = {"name": "unrated", "clips": 1, "train_speakers": ["Ben"]}
    learned |= {"dev_speakers": [], "test_speakers": []}
    card = Card(format_version=1, name="x", extractor={"name": "loudness"}, training_data=[learned])
    assert len(clips_in_split(read_corpus(folder), card, "unseen")) == 2
    assert "Ben. If these are other people, name the corpus" in capsys.readouterr().err
    assert len(clips_in_split(read_corpus(folder, options={"name": "ward"}), card, "unseen")) == 3


def test_a_table_saved_by_a_spreadsheet_reads_the_same(folder):
    clean = read_corpus(folder).clips
    text = "Speaker ID;Age (years);Gender;Set\r\n1;6;F;Val\r\nben ;NA;M;Train\r\n;;;\r\n"
    (folder / "speakers.csv").write_text(text, "utf-8-sig")
    assert read_corpus(folder).clips == clean


def test_without_the_table_the_reader_must_be_named(folder):
    (folder / "speakers.csv").unlink()
    with pytest.raises(AffectError, match="no reader recognises"):
        read_corpus(folder)
    assert read_corpus(folder, "unrated").speakers == ["0001", "monday"]


def test_another_readers_marks_come_first(folder):
    (folder / "ratings.csv").write_text("file,valence\nb.wav,-0.5\n")
    assert read_corpus(folder).name == "table"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("dev", "later", "line 2: split is 'later'"),
        (",6,", ",600,", "line 2: age is '600'"),
        ("Ben", "1", "line 3: speaker is '1', who is listed differently"),
        ("Ben", "Bea", "a.wav: speakers.csv lists none of its folders"),
    ],
)
def test_a_fault_in_the_table_is_named(folder, old, new, message):
    (folder / "speakers.csv").write_text(SPEAKERS.replace(old, new))
    with pytest.raises(AffectError, match=message):
        read_corpus(folder)


def test_a_recording_of_no_speaker_is_refused(folder):
    write(folder / "stray.wav", np.zeros(8000))
    with pytest.raises(AffectError, match=r"stray\.wav: put it in a folder"):
        read_corpus(folder)


def test_training_takes_a_long_recording_in_pieces(folder):
    write(folder / "Ben/long.wav", np.zeros(16_000 * 75))
    pieces = read_corpus(folder).clips[-1].training_pieces()
    assert [(piece.start, piece.end) for piece in pieces] == [(0, 25), (25, 50), (50, 75)]


def test_corpus_shows_the_size_and_no_empty_table(folder):
    shown = cli("corpus", folder).stdout
    assert "Female speakers: 1, male speakers: 1" in shown
    assert "dimension" not in shown


def test_evaluate_scores_the_coverage(folder):
    shutil.copy(SAMPLE, folder / "Ben")
    result = cli("evaluate", folder, "--format", "csv", "--jobs", 1, "--report", folder / "r.html")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert [(row["labels"], row["coverage"], row["ccc"]) for row in rows] == [
        ("none", "0.25", "")
    ] * 5
    assert result.returncode == 0
    assert "no speech was detected" in (folder / "r.html").read_text()
