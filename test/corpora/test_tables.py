import csv
import datetime
import io
import math

import openpyxl
import pytest
from helpers import tone, write
from hypothesis import given
from hypothesis import strategies as st

from affect_sensing.corpora.clips import CorpusEntry, read_corpus
from affect_sensing.corpora.scales import parse_scales
from affect_sensing.corpora.splits import clips_in_split, split_speakers
from affect_sensing.corpora.tables import sheets
from affect_sensing.errors import AffectError
from affect_sensing.evaluation.corpus_evaluation import COLUMNS
from affect_sensing.model.card import Card

CLEAN = """\
file,speaker,rater,start,end,split,activation,valence
clips/a.wav,Zoë,r1,0.5,1.25,train,0.5,-0.25
clips/a.wav,Zoë,r2,0.5,1.25,train,1,-0.75
clips/b.wav,Ben,r1,0,2,test,-0.5,
"""


@pytest.fixture
def read(tmp_path):
    for index, name in enumerate("abcd"):
        write(tmp_path / "clips" / f"{name}.wav", tone(2, 200 + index))

    def read(text, table="ratings.csv", **options):
        (tmp_path / table).write_bytes(text.encode() if isinstance(text, str) else text)
        return read_corpus(tmp_path / table, None, options)

    return read


def workbook(**rows_by_sheet):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for title, rows in rows_by_sheet.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def card_of(*records):
    extractor = {"name": "loudness"}
    return Card(format_version=1, name="mine", extractor=extractor, training_data=list(records))


def speakers_in(corpus, card, split):
    return sorted({clip.speaker for clip in clips_in_split(corpus, card, split)})


def test_raters_give_a_mean_and_a_spread(read):
    first, second = read(CLEAN).clips
    assert (first.speaker, first.start, first.end, first.split) == ("Zoë", 0.5, 1.25, "train")
    valence = first.labels["valence"]
    assert (valence.mean, valence.ratings, valence.raters) == (-0.5, (-0.25, -0.75), ("r1", "r2"))
    assert valence.spread == pytest.approx(math.sqrt(0.125))
    assert list(second.labels) == ["activation"]
    assert math.isnan(second.labels["activation"].spread)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace("0.", "0,").replace("1.", "1,"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        '"Pilot" ratings, May\nFile,pilot.xlsx\n\n' + CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace("file,speaker", "File Name,SpeakerID").replace("activation", "AROUSAL"),
        CLEAN.replace("valence", '"Valence\n(-1 to 1)"').replace("-0.5,", "-0.5,N/A"),
        CLEAN.replace("-", "\N{MINUS SIGN}").replace("train", "Training"),
        CLEAN.replace("Zoë,r2", "ZOE\N{COMBINING DIAERESIS} ,r2"),
        CLEAN.replace("clips/", "clips\\"),
        CLEAN.replace("clips/a.wav,Zoë,r2", "A,Zoë,r2").replace("clips/b.wav", "b.mp3"),
        CLEAN.replace("0.5,1.25", "0:00.5,0:00:01.25"),
        CLEAN.replace("end", "end_ms").replace("1.25", "1250").replace("0,2,", "0,2040,"),
        CLEAN.replace("Zoë,r2,0.5,1.25,train", ",r2,0.5,1.25,"),
        CLEAN + "clips/c.wav,Cy,r1,0,1,dev,,\n",
    ],
)
def test_a_table_as_people_save_it_reads_the_same(read, text):
    assert read(text).clips == read(CLEAN).clips


def test_a_workbook_reads_the_same(read):
    rows = list(csv.reader(CLEAN.splitlines()))
    rows[1][3:5] = 0.5, datetime.timedelta(seconds=1.25)
    rows[2][6:] = 1, -0.75
    saved = workbook(Notes=[["Read me"]], Data=[["Pilot"], [], *rows])
    assert read(saved, "ratings.XLSX").clips == read(CLEAN).clips
    with pytest.raises(AffectError, match="'May' and 'June' each hold a table"):
        read(workbook(May=rows, June=rows), "ratings.xlsx")


def test_a_time_typed_into_a_workbook_means_minutes_and_seconds(read):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["file", "start", "end", "valence"])
    book.active.append(["a.wav", 0, datetime.time(0, 1), -1])
    book.active["C2"].number_format = "h:mm"
    book.save(saved)
    assert read(saved.getvalue(), "ratings.xlsx").clips[0].end == 1


def test_a_folder_stands_for_its_one_table(read, tmp_path):
    clips = read(CLEAN).clips
    (tmp_path / "people.csv").write_text("speaker,age\nBen,30\n")
    assert read_corpus(tmp_path).clips == clips
    read(CLEAN, "more.tsv")
    with pytest.raises(AffectError, match=r"more\.tsv and ratings\.csv"):
        read_corpus(tmp_path)


@pytest.mark.parametrize(
    ("scale", "expected"),
    [
        ("1..5", [0.5, -0.5]),
        ("1 to 5", [0.5, -0.5]),
        ([5, 1], [-0.5, 0.5]),
        ("-4-4", [1, 0.5]),
        ({"all": "1-5", "Dominance": ["0", "8"]}, [0.5, -0.5]),
        ({"arousal": "0..4", "power": "0..2"}, [1, 1]),
    ],
)
def test_a_stated_scale_maps_to_minus_one_to_one(read, scale, expected):
    labels = read("file,arousal,dominance\na,4,2\n", scale=scale).clips[0].labels
    assert [labels["activation"].mean, labels["power"].mean] == expected


@given(st.integers(-1000, 1000), st.integers(1, 1000), st.sampled_from(["..", "-", " to ", ":"]))
def test_a_scales_ends_are_exactly_minus_one_and_one(low, width, between):
    ends = low / 10, (low + width) / 10
    scale = parse_scales(between.join(map(str, ends)))["valence"]
    assert [scale.apply(end) for end in ends] == [-1, 1]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("file,valence\na,0.2\nb,0.9", {}, "scale must be stated .valence runs from 0.2 to 0.9"),
        ("file,valence\na,-1\nb,1.01", {}, "line 3: valence is '1.01', outside -1 to 1"),
        ("file,valence\na,0", {"scale": "1..5"}, "line 2: valence is '0', outside the scale"),
        ("file,valence\na,1", {"scale": "5"}, "two different numbers"),
        ("file,valence\na,1", {"scale": {"joy": "1..5"}}, "unknown dimension 'joy'"),
        ("file,valence\na,-inf", {}, "line 2: valence is '-inf', not a number"),
        ("file,valence\na,-0,5", {}, "line 2: 3 cells, but 2 headings. Decimal commas"),
        ("file;start;end;valence\na;0;1.250;-0,5", {}, "'1.250' could be a decimal or thousands"),
        ('file,valence,note\na,-1,"oh\nb,1,', {}, "line 2: a quotation mark"),
        ("file,valence\na,-1\na.wav,1", {}, "line 3: this clip is rated on line 2 too"),
        ("file,speaker,valence\na,x,-1\nb,,1", {}, "line 3: the speaker is missing"),
        ("file,speaker,rater,valence\na,x,1,-1\na,y,2,1", {}, "line 3: speaker is 'y', but 'x'"),
        ("file,split,valence\na,later,-1", {}, "split is 'later', not train, dev or test"),
        ("file,start,end,split,valence\na,0,1,dev,-1\na,1,2,test,1", {}, "a.wav is in two splits"),
        ("file,start,end,valence\na,1,1,-1", {}, "end is '1', not after the start"),
        ("file,start,end,valence\na,-1,1,-1", {}, "start is '-1', before the recording"),
        ("file,start,end,valence\na,,1,-1", {}, "line 2: the start is missing"),
        ("file,start,valence\na,1,-1", {}, "start and end go together"),
        ("file,start (min),end (min),valence\na,0,1,-1", {}, r"'start \(min\)' is unclear"),
        ("file,valence,valence 2\na,-1,1", {}, "both mean valence.*name each one's rater"),
        ("file,joy\na,-1", {}, "no header that names file and .* Line 1 has 'file, joy'"),
        ("file,valence\n", {}, "no row has a rating"),
        ("file,valence\nratings.csv,-1", {}, "line 2: .*not readable as WAV"),
        ("file,valence\nother/a.wav,-1", {}, "there is no recording 'other/a.wav'"),
        ("file,valence\n\x1b[2J,-1", {}, r"there is no recording '\\x1b\[2J'"),
        ("file,valence\ncafé,-1".encode("cp1252"), {}, "there is no recording 'café'"),
        (b"PK", {"table": "r.xlsx"}, "not readable as a workbook"),
        (b"PK", {"table": "r.numbers"}, r"saved as \.csv, \.tsv, \.xlsx"),
    ],
)
def test_a_bad_table_names_the_cause(read, text, options, message):
    with pytest.raises(AffectError, match=message):
        read(text, **options)


def test_every_bad_row_is_reported_at_once(read):
    rows = "gone.wav,Cy,r1,0,1,dev,0,0\nc,Cy,r1,0,2.1,dev,0,0\nd,ben,r1,0,1,train,0,7\n"
    with pytest.raises(AffectError) as raised:
        read("Title\n\n" + CLEAN + rows)
    assert [line.partition(", ")[2] for line in str(raised.value).splitlines()[1:]] == [
        "line 7: there is no recording 'gone.wav' in the table's folder",
        "line 8: end is '2.1', past the end of the recording at 2.00 s",
        "line 9: the speaker 'Ben' is in two splits: train here, and test on line 6",
        "line 9: valence is '7', outside -1 to 1. State the scale with --scale",
    ]


def test_a_name_that_fits_two_files_is_not_guessed(read, tmp_path):
    write(tmp_path / "more" / "a.wav", tone(1))
    with pytest.raises(AffectError, match=r"'a\.wav' could be .*clips.* or .*more"):
        read("file,valence\na.wav,-1")


def test_a_table_over_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_BYTES", 2**20)
    packed = workbook(Data=[[f"{row}" + "x" * 30_000] for row in range(40)])
    assert len(packed) < 2**20
    with pytest.raises(AffectError, match="larger than the limit of 1 MB"):
        read(packed, "ratings.xlsx")


def test_someone_who_rated_twice_counts_once(read):
    (clip,) = read("file,rater,valence\na,x,-1\na,X,0\na,y,1").clips
    assert clip.labels["valence"].ratings == (-0.5, 1)


def test_normalising_removes_a_raters_offset_and_scale(read):
    rows = "a,shy,0.1\nb,shy,0.2\nc,shy,0.3\na,bold,-1\nb,bold,-0.5\nc,bold,0"
    labels = [
        c.labels["valence"] for c in read(f"file,rater,valence\n{rows}", normalise=True).clips
    ]
    assert [label.mean for label in labels] == pytest.approx([-1, 0, 1])
    assert [label.spread for label in labels] == pytest.approx([0, 0, 0])


def test_without_speakers_files_are_split_and_the_user_is_told(read, tmp_path, capsys):
    text = "file,start,end,valence\na,0,1,-1\na,1,2,0\nb,0,1,1\nc,0,1,1"
    corpus = read(text)
    assert "scores may be too good" in capsys.readouterr().err
    assert (len(corpus.speakers), corpus.knows_speakers) == (3, False)
    card = card_of(split_speakers(corpus, CorpusEntry(path="")))
    assert len(speakers_in(corpus, card, "unseen")) == 1
    for name in "abc":
        write(tmp_path / "clips" / f"{name}.wav", tone(2, 500))
    assert len(speakers_in(read(text), card, "unseen")) == 3


def test_a_tables_own_splits_are_honoured(read):
    corpus = read("file,speaker,split,valence\na,w,test,-1\nb,x,test,0\nc,y,val,0\nd,z,train,0")
    record = split_speakers(corpus, CorpusEntry(path=""))
    lists = record.train_speakers, record.dev_speakers, record.test_speakers
    assert lists == (["z"], ["y"], ["w", "x"])
    assert speakers_in(corpus, card_of(), "test") == ["w", "x"]
    changed = split_speakers(corpus, CorpusEntry(path="", dev_speakers=["w"]))
    assert (changed.train_speakers, changed.test_speakers) == (["y", "z"], ["x"])
    assert speakers_in(corpus, card_of(changed), "test") == ["x"]


def test_a_missing_dev_split_is_drawn_from_outside_test(read):
    corpus = read("file,speaker,split,valence\na,w,test,-1\nb,x,train,0\nc,y,,0\nd,z,train,0")
    record = split_speakers(corpus, CorpusEntry(path=""))
    assert (record.dev_speakers, record.test_speakers) == (["y"], ["w"])


def test_two_tables_share_their_speakers_unless_they_are_named(read, capsys):
    ours, theirs = "file,speaker,valence\na,03,-1\nb,Ben,0", "file,speaker,valence\nc,3,-1\nd,Cy,0"
    for name in ("", "lab"):
        card = card_of(split_speakers(read(ours, name=name), CorpusEntry(path="")))
        assert speakers_in(read(theirs), card, "unseen") == ["Cy"]
        assert "speakers called: 3. If these are other people" in capsys.readouterr().err
        assert speakers_in(read(theirs, name="ward"), card, "unseen") == ["3", "Cy"]


def test_a_heading_that_names_another_scale_is_refused(read):
    text = "file,Arousal (1-9),Valence (1 to 5)\nclips/a.wav,5,5\n"
    with pytest.raises(
        AffectError, match=r"'Valence \(1 to 5\)' is at odds with the scale of 1 to 9"
    ):
        read(text, scale="1..9")
    (clip,) = read(text, scale={"all": "1..9", "valence": "1..5"}).clips
    assert [label.mean for label in clip.labels.values()] == [0, 1]


def test_a_report_in_the_folder_is_not_taken_for_ratings(read, tmp_path):
    clips = read(CLEAN).clips
    (tmp_path / "report.csv").write_text(",".join(COLUMNS) + "\n")
    assert read_corpus(tmp_path).clips == clips
