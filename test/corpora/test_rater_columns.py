"""Tables with a column for each rater, with ratings of the user's own, and with text."""

import io

import openpyxl
import pytest
from helpers import tone, write

from affect_sensing.corpora.clips import read_corpus
from affect_sensing.corpora.tables.columns import Layout
from affect_sensing.corpora.tables.table import Table
from affect_sensing.errors import AffectError

ROWS = "a,Ana,1,2,5,4\nb,Ben,3,,2,1\n"
LONG = "file,speaker,rater,arousal,valence\na,Ana,1,1,5\na,Ana,2,2,4\nb,Ben,1,3,2\nb,Ben,2,,1\n"


@pytest.fixture
def read(tmp_path):
    for name in "ab":
        write(tmp_path / f"{name}.wav", tone(2))

    def read(text, own=(), **options):
        path = tmp_path / ("ratings.csv" if isinstance(text, str) else "ratings.xlsx")
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return read_corpus(path, None, {"scale": "1..5"} | options, own).clips

    return read


def ratings(clips):
    return [{name: label.ratings for name, label in clip.labels.items()} for clip in clips]


@pytest.mark.parametrize(
    ("pattern", "first", "second"),
    [
        ("{d}_{r}", "R1", "R2"),
        ("{r}_{d}", "r1", "r2"),
        ("{d}{r}", "R1", "R2"),
        ("{r}{d}", "Rater1", "Rater2"),
        ("{d}{r}", "1", "2"),
        ("{d}.{r}", "01", "02"),
        ("{d} ({r})", "Anna", "Zoë"),
        ("{d}_{r}", "AB", "JK"),
        ("Coder {r} - {d}", "N", "T"),
        ("{d} rating by annotator {r}", "1", "2"),
        ("{d} (1-5) rater {r}", "1", "2"),
        ("{d}_{r} (1 = low; 5 = high)", "R1", "R2"),
    ],
)
def test_a_column_for_each_rater_reads_as_a_row_for_each(read, pattern, first, second):
    names = [pattern.format(d=d, r=r) for d in ("Arousal", "Valence") for r in (first, second)]
    clips = read(f"file,speaker,{','.join(names)}\n{ROWS}")
    assert ratings(clips) == ratings(read(LONG))
    assert clips[0].labels["valence"].spread == pytest.approx(0.5**0.5 / 2)
    assert len({rater for label in clips[0].labels.values() for rater in label.raters}) == 2


@pytest.mark.parametrize(
    "header",
    [
        "file,speaker,Aro_R1,Aro_R2,Val_R1,Val_R2",
        "file,speaker,Arousal,,Valence,\n,,R1,R2,R1,R2",
        "Pilot study\n,,Arousal,,Valence,\nfile,speaker,Anna,Ben,Anna,Ben",
        ",,Arousal,Arousal,Valence,Valence\nfile,speaker,1,2,1,2",
        ",,Rater 1,Rater 2,Rater 1,Rater 2\nfile,speaker,Arousal,Arousal,Valence,Valence",
    ],
)
def test_abbreviations_and_headers_of_two_rows(read, header):
    assert ratings(read(f"{header}\n{ROWS}")) == ratings(read(LONG))


def test_a_workbooks_merged_header(read):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["File", "Speaker", "Arousal", None, "Valence"])
    book.active.append([None, None, "R1", "R2", "R1", "R2"])
    for row in ROWS.splitlines():
        book.active.append(row.split(","))
    for cells in ("A1:A2", "B1:B2", "C1:D1", "E1:F1"):
        book.active.merge_cells(cells)
    book.save(saved)
    assert ratings(read(saved.getvalue())) == ratings(read(LONG))


def test_the_raters_go_before_their_summaries_and_are_shown(read, capsys):
    header = "file,Arousal_R1,Arousal_R2,Arousal_mean,Arousal_SD,Arousal_R1_comment"
    assert ratings(read(f"{header}\na,1,3,2,1.4,loud")) == [{"activation": (-1, 0)}]
    shown = "'Arousal_R1', 'Arousal_R2' as raters of activation. Not used: 'Arousal_mean', "
    assert shown in capsys.readouterr().err


@pytest.mark.parametrize(
    "others",
    [
        "valence_spread,valence_confidence",
        "words_valence,overall_valence",
        "valence_pre,valence_post",
        "intensity_onset,intensity_offset",
        "control_1,control_2",
        "valence_R1,notes",
    ],
)
def test_other_columns_about_a_dimension_are_no_raters(read, others):
    assert ratings(read(f"file,valence,{others}\na,5,2,3")) == [{"valence": (1,)}]


def test_a_star_chooses_raters_under_any_heading(read):
    (clip,) = read("file,Lust von A,Lust von B\na,1,3", columns="valence=Lust von *")
    assert (clip.labels["valence"].raters, clip.labels["valence"].mean) == (("A", "B"), -0.5)


def test_traces_in_a_column_for_each_rater(read):
    (clip,) = read("file,time,valence_r1,valence_r2\na,0,1,3\na,1,1,\na,2,1,\n")
    assert clip.labels_between(0, 1)["valence"].ratings == (-1, 0)
    assert clip.labels_between(1, 2)["valence"].ratings == (-1,)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,valence_R1,valence_R2\na,1,7", "line 2: valence_R2 is '7', outside the scale"),
        ("file,valence_R1,Valence r1\na,1,2", "both mean valence by 'R1'"),
        ("file,valence,valence.1,valence.2\na,1,2,3", "both mean valence.*as in valence_R1"),
        ("file,valence_T1,valence_T2\na,1,2", "found no header"),
        ("file,rater,valence_R1,valence_R2\na,x,1,2", "both 'rater' and the heading 'valence_R1'"),
        ("file,valence_R1,valence_R2 (1-9)\na,1,2", "at odds with the scale"),
        ("file,,Arousal,,,Valence,\n,A,B,C,A,B,C\na,1,1,1,2,2,2", "'A' has no heading above it"),
        ("file,frustration\na,1", "evaluate --rating HEADING"),
    ],
)
def test_what_is_unclear_is_refused(read, text, message):
    with pytest.raises(AffectError, match=message):
        read(text)


def test_a_rating_of_ones_own_keeps_its_scale_unless_it_is_given_one(read):
    text = "file,valence,Frustration_R1,Frustration_R2,Q3,Q4 (0-100)\na,5,10,6,1,75"
    assert ratings(read(text)) == [{"valence": (1,)}]
    (clip,) = read(text, own=["frustration", "q4"])
    assert {n: x.mean for n, x in clip.labels.items()} == {"valence": 1, "frustration": 8, "q4": 75}
    assert read(text, own=["Q4"], scale={"all": "1..5", "q4": "0..100"})[0].labels["Q4"].mean == 0.5
    with pytest.raises(AffectError, match="no column is headed 'stress'"):
        read(text, own=["stress"])
    with pytest.raises(AffectError, match="cannot be a rating of your own"):
        read(text, own=["Speaker ID"])


def test_a_clips_text_is_read_and_never_shown(read):
    header = "file,rater,valence,Transcript,words\n"
    first, second = read(header + 'a,x,1,"Oh,  no",2\na,y,2,,\nb,x,3,NA,0')
    assert (first.text, second.text) == ("Oh, no", "")
    assert "Oh" not in repr(first)
    with pytest.raises(AffectError, match="line 3: this clip has another text on line 2") as fault:
        read(header + "a,x,1,my secret,2\na,y,2,your secret,2")
    assert "secret" not in str(fault.value)


def test_any_other_column_can_be_taken(tmp_path):
    (tmp_path / "t.csv").write_text("clip,file,note,note\nx,a,1,2")
    table = Table(tmp_path / "t.csv", Layout(("file",), [["file"]]))
    names = [table.take(heading) for heading in table.other_headings]
    (row,) = table.rows()
    assert [row[name] for name in ("file", *names)] == ["a", "x", "1", "2"]
