"""Tables as spreadsheets, pandas, ELAN and Audacity save them."""

import datetime
import io
import struct
import zipfile
from functools import partial

import openpyxl
import pytest
from helpers import tone, write

from affect_sensing.analysis.marked_turns import Boundary
from affect_sensing.analysis.tables.segments import read_boundaries
from affect_sensing.corpora.clips import read_corpus
from affect_sensing.errors import AffectError

ROWS = [["file", "speaker", "valence"], ["talk.wav", "Müller", -0.5], ["other.wav", "Zoë", 1]]


@pytest.fixture
def save(tmp_path):
    write(tmp_path / "talk.wav", tone(20))
    write(tmp_path / "other.wav", tone(20, 300))

    def save(content, name="table.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def turns(save, tmp_path):
    talk = str(tmp_path / "talk.wav")
    return lambda *saved: read_boundaries(save(*saved), [talk])[talk]


def xlsx(rows, merged=()):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(saved)
    return saved.getvalue()


def ods(rows, *, typed=True, merged=None):
    def cell(value):
        if not typed:
            kind = ""
        elif isinstance(value, str):
            kind = 'office:value-type="string"'
        elif isinstance(value, datetime.time):
            kind = f'office:value-type="time" office:time-value="{value:PT%HH%MM%S.%fS}"'
        else:
            kind = f'office:value-type="float" office:value="{value}"'
        kind += f' table:number-rows-spanned="{2 if value == merged else 1}"'
        return f"<table:table-cell {kind}><text:p>{value}</text:p></table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return saved.getvalue()


def xls(rows):
    """Excel 97's records, as the one stream of a compound file with sectors of 512 bytes."""

    def record(kind, data=b""):
        return struct.pack("<HH", kind, len(data)) + data

    def begin(part):
        return record(0x809, struct.pack("<HH12x", 0x600, part))

    def cell(row, column, value):
        place = struct.pack("<HHH", row, column, 0)
        if isinstance(value, str):
            text = struct.pack("<HB", len(value), 1) + value.encode("utf-16-le")
            return record(0x204, place + text)
        return record(0x203, place + struct.pack("<d", value))

    def entry(name, kind, child, first_sector, size):
        name = (name + "\0").encode("utf-16-le")
        fields = name, len(name), kind, 1, -1, -1, child, first_sector, size
        return struct.pack("<64sHBBiii36xiQ", *fields)

    sheet_offset, end = 40, record(0xA)
    stream = begin(5) + record(0x85, struct.pack("<IHBB4s", sheet_offset, 0, 4, 0, b"Data")) + end
    cells = (cell(r, c, value) for r, row in enumerate(rows) for c, value in enumerate(row))
    stream += begin(0x10) + b"".join(cells) + end
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10i", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, -2, 0, -2, 0, 0
    )
    chains = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    directory = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    sectors = header.ljust(512, b"\xff") + chains.ljust(512, b"\xff") + directory.ljust(512, b"\0")
    return sectors + stream.ljust(4096, b"\0")


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("r.xls", xls),
        ("r.ods", ods),
        ("script.ods", partial(ods, typed=False)),
        ("r.xlsx", xlsx),
        ("misnamed.xls", xlsx),
    ],
)
def test_every_kind_of_workbook_is_read(save, name, make):
    clips = read_corpus(save(make(ROWS), name)).clips
    assert [(c.speaker, c.labels["valence"].mean) for c in clips] == [("Zoë", 1), ("Müller", -0.5)]


@pytest.mark.parametrize("make", [xls, ods, xlsx])
def test_a_workbook_that_is_cut_short_is_refused(save, make):
    with pytest.raises(AffectError, match="not readable as a workbook"):
        read_corpus(save(make(ROWS)[:600], "r.xls"))


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Müller", "Zoë"]),
        ("cp1252", ["François", "Hélène"]),
        ("cp1252", ["Søren", "Åse"]),
        ("cp1252", ["João", "Muñoz"]),
        ("cp1250", ["Dvořák", "Łukasz"]),
        ("cp1251", ["Иван", "Мария"]),
        ("cp932", ["山田太郎", "さくら"]),
        ("utf-16", ["Dvořák", "Łukasz"]),
        ("utf-8", ["Ó", "¯\\_(ツ)_/¯ 😀😀"]),
    ],
)
def test_text_is_read_in_the_encoding_that_excel_chose(save, encoding, names):
    text = f"file;speaker;valence\r\nother.wav;{names[0]};-1\r\ntalk.wav;{names[1]};1\r\n"
    speakers = [clip.speaker for clip in read_corpus(save(text.encode(encoding))).clips]
    assert speakers == [name.replace("¯", " \N{COMBINING MACRON}") for name in names]


def test_a_macs_csv_is_read(save, tmp_path):
    write(tmp_path / "Jörg.wav", tone(2))
    table = save("file,speaker,valence\rJörg.wav,Zoë,-1\r".encode("mac-roman"))
    assert [clip.speaker for clip in read_corpus(table).clips] == ["Zoë"]


@pytest.mark.parametrize("header", ["file,valence", "Datei,valence"])
def test_a_failure_names_a_guessed_encoding(save, header):
    text = f"{header}\nSøren.wav,-1"
    with pytest.raises(AffectError, match=r"read as windows-1252.*CSV UTF-8"):
        read_corpus(save(text.encode("cp1252")))
    with pytest.raises(AffectError) as error:
        read_corpus(save(text))
    assert "read as" not in str(error.value)


def test_a_guessed_encoding_is_named(save, capsys):
    read_corpus(save(b"file,speaker,valence\ntalk,Ana,-1"))
    assert "read as" not in capsys.readouterr().err
    read_corpus(save("file,speaker,valence\ntalk,Søren,-1".encode("cp1252")))
    assert "read as windows-1252" in capsys.readouterr().err


@pytest.mark.parametrize(
    "text",
    [
        ",start,end\n0,0 days 00:00:07.800000,0 days 00:00:15.500000\n",
        "start (m:ss),end (m:ss)\n0:07.8,0:15.5\n",
        # Audacity: plain, without a label, with a lone quotation mark, with frequencies and points.
        "7.800000\t15.500000\thi\n",
        "7.8\t15.5\t1\t\n",
        "7,800000\t15,500000\t\r\n",
        '7.8\t15.5\t"hi, she said\n',
        "7.8\t15.5\thi\n\\\t100.0\t2000.0\n16.0\t16.0\tcough\n\\\t-1.0\t50.0\n",
        # ELAN, with a column for each tier.
        "Begin Time - hh:mm:ss.ms\tEnd Time - hh:mm:ss.ms\tdefault\n00:00:07.800\t00:00:15.500\thi",
        'Begin Time - msec\tEnd Time - msec\tSpeaker 1\tSpeaker 2\t\n7800\t15500\t"hi" I said\t\n',
        (
            '"#file:///talk.wav -- offset: 0"\n"Begin Time - ss.msec","Begin Time - PAL",'
            '"Begin Time - msec","End Time - ss.msec","End Time - PAL","End Time - msec","File"\n'
            '7.8,00:00:07:20,7800,15.5,00:00:15:12,15500,"talk.eaf"\n1,0,1000,2,0,2000,"other.eaf"\n'
        ),
        # ELAN, with a row for each annotation.
        (
            '"#file:///talk.wav -- offset: 0"\n\n'
            "words\t\t00:00:07.800\t7.8\t00:00:15.500\t15.5\t00:00:07.700\t7.7\thi\n"
            "gloss\t\t00:00:07.800\t7.8\t00:00:15.500\t15.5\t00:00:07.700\t7.7\t3\n"
        ),
        "words\t7.8\t15.5\thi\ttalk.eaf\nwords\t1.0\t2.0\tho\tother.eaf\n",
        "words\t\t7800\t15500\t7700\thi\n",
        '"default","",7.8,15.5,7.7,"hi"\n',
        '"#file:///talk.wav -- offset: 0"\n\n"words, all",7.8,15.5,"hi, ""you"""\n',
        '"default","",7800,00:00:07:20,15500,00:00:15:12,7700,00:00:07:17,"hi"\n',
    ],
)
def test_other_programs_exports_give_the_turn(turns, text):
    assert turns(text) == [Boundary(7.8, 15.5)]


@pytest.mark.parametrize(
    "text",
    [
        "default\t\t00:00:07:20\t00:00:15:12\t00:00:07:17\thi\n",
        '"default","Al",00:00:07;24,00:00:15;15,"hi"\n',
        "Begin Time - PAL\tEnd Time - PAL\tdefault\n00:00:07:20\t00:00:15:12\thi\n",
        "start,end\n00:00:07:20,00:00:15:12\n",
    ],
)
def test_timecodes_are_refused_with_the_export_to_choose(turns, text):
    with pytest.raises(AffectError, match=r"timecode.*ss\.msec"):
        turns(text)


def test_elans_participant_is_the_speaker(turns):
    assert turns("words\t07\t00:00:01.000\t00:00:02.000\thi\n") == [Boundary(1, 2, "07")]


@pytest.mark.parametrize(
    "text", ["talk.wav\t1.0\t2.0\thi", "talk,1.0,2.0,hi", "0\t7.8\t15.5", "Al\t1\t2", "a\tb\n1\t2"]
)
def test_other_tables_without_a_header_are_not_guessed(turns, text):
    with pytest.raises(AffectError, match="no header that names start and end"):
        turns(text)


def test_a_turn_that_two_people_rated_is_one_turn(turns):
    header = "file,speaker,rater,start,end,valence\n"
    rows = "talk,,r1,1,2,1\ntalk.wav,Al,r2,1.0,0:02,0\ntalk,al,r3,1,2,0\ntalk,Bo,r1,,,0\n"
    assert turns(header + rows) == [Boundary(0, 20, "Bo"), Boundary(1, 2, "Al")]


@pytest.mark.parametrize(("name", "make"), [("t.xlsx", xlsx), ("t.ods", ods)])
def test_whole_minutes_in_a_workbook_are_not_guessed(turns, tmp_path, name, make):
    def turn(start, end, heading=""):
        times = [datetime.time(*start), datetime.time(*end)]
        (found,) = turns(make([["start" + heading, "end" + heading], times]), name)
        return found.start, found.end

    write(tmp_path / "talk.wav", tone(130))
    assert turn((0, 1), (0, 1, 30, 500_000)) == (60, 90.5)
    assert turn((0, 1), (1, 30)) == (1, 90)
    assert turn((0, 1), (0, 2), " (h:mm:ss)") == (60, 120)
    assert turn((0, 1), (0, 2), " (m:ss)") == (1, 2)
    with pytest.raises(AffectError, match="could be minutes or seconds"):
        turn((0, 1), (0, 2))


def in_days(heading, *rows):
    """As pandas' to_excel writes times."""
    return [heading, *([seconds / 86_400 for seconds in row] for row in rows)]


def csv(rows):
    return "\n".join(",".join(map(str, row)) for row in rows)


@pytest.mark.parametrize(("name", "make"), [("t.xlsx", xlsx), ("t.ods", ods), ("t.csv", csv)])
def test_fractions_of_a_day_are_read_as_times(turns, save, capsys, name, make):
    days = in_days(["start", "end"], (0, 2), (7.8, 15.5))
    assert turns(make(days), name) == [Boundary(0, 2), Boundary(7.8, 15.5)]
    assert "fractions of a day" in capsys.readouterr().err
    assert turns(make([["start", "end"], [0.0001, 0.8123]]), name) == [Boundary(0.0001, 0.8123)]
    with pytest.raises(AffectError, match=r"(?s)past the end.*fractions of a day"):
        turns(make(in_days(["start", "end"], (1, 200))), name)
    with pytest.raises(AffectError, match="should last at least"):
        turns(make([["start", "end"], [0, 0.04]]), name)

    def trace(unit):
        rows = [["talk", step / 2 / unit, step / 20 - 1] for step in range(40)]
        (clip,) = read_corpus(save(make([["file", "time", "valence"], *rows]), name)).clips
        return clip.traces["valence"][""].times.tolist()

    assert trace(86_400) == trace(1)


def test_times_that_fit_as_days_and_as_seconds_are_refused(turns, monkeypatch):
    monkeypatch.setattr("affect_sensing.analysis.tables.segments.duration_of", lambda _: 7200.0)
    with pytest.raises(AffectError, match="could be seconds or a fraction of a day"):
        turns(xlsx(in_days(["start", "end"], (10, 7000))), "t.xlsx")


def test_a_merged_cell_holds_for_each_of_its_rows(save):
    rows = [
        [],
        [None, "speaker", "file", "rater", "valence"],
        [],
        [None, "Al", "talk", "r1", -1],
        [None, None, None, "r2", 0],
        [None, None, "other", "r1", 1],
        [],
        [None, "A note below the table"],
    ]
    merged = ["A4:A6", "B2:B3", "B4:B7", "C4:C5", "C6:C7", "E6:E7", "H4:H6", "B8:E8"]
    clips = read_corpus(save(xlsx(rows, merged), "t.xlsx")).clips
    assert [(c.speaker, c.labels["valence"].mean) for c in clips] == [("Al", 1), ("Al", -0.5)]


def test_merged_cells_in_an_ods_file_are_named(save):
    rows = [["file", "session", "valence"], ["talk", "first", -1], ["other", "", 1]]
    assert len(read_corpus(save(ods(rows), "t.ods")).clips) == 2
    with pytest.raises(AffectError, match=r"line 3: .*merged.*\.xlsx"):
        read_corpus(save(ods(rows, merged="first"), "t.ods"))


def test_each_columns_reading_is_shown(save, turns, capsys):
    text = "Clip,Actor,Begin,Stop,Arousal,notes\ntalk,Al,1,2,-1,loud"
    read_corpus(save(text))
    shown = "'Clip' as file, 'Actor' as speaker, 'Begin' as start, 'Stop' as end"
    assert f"{shown}, 'Arousal' as activation. Not used: 'notes'" in capsys.readouterr().err
    turns(text)
    assert f"{shown}, Arousal, notes\n" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("heading", "dimension"),
    [("control", "power"), ("Activity", "activation"), ("act", "activation"), ("dom", "power")],
)
def test_a_doubtful_synonym_is_taken_only_when_asked_for(save, capsys, heading, dimension):
    table = save(f"file,{heading},valence\ntalk,1,-1")
    assert list(read_corpus(table).clips[0].labels) == ["valence"]
    assert f"--option columns={dimension}={heading}" in capsys.readouterr().err
    for columns in (f"{dimension}={heading.upper()}", {dimension: heading}):
        (clip,) = read_corpus(table, None, {"columns": columns}).clips
        assert clip.labels[dimension].mean == 1
    with pytest.raises(AffectError, match=f"columns={dimension}={heading}"):
        read_corpus(save(f"file,{heading}\ntalk,-1"))


def test_abbreviations_vouch_for_each_other(save):
    (clip,) = read_corpus(save("file,act,val,control\ntalk,1,-1,0")).clips
    assert {name: label.mean for name, label in clip.labels.items()} == {
        "activation": 1,
        "valence": -1,
    }


def test_any_column_can_be_chosen_by_its_heading(save):
    table = save("Datei,valence 1,valence 2\ntalk,1,-1")
    (clip,) = read_corpus(table, None, {"columns": "file=Datei, valence=valence 2"}).clips
    assert clip.labels["valence"].mean == -1
    for columns, message in [
        ("file=Datei,valence=valence 2,power=Macht", "no column is headed 'Macht'"),
        ("powr=Datei", "Did you mean 'power'"),
        ("control", "as in power=control"),
    ]:
        with pytest.raises(AffectError, match=message):
            read_corpus(table, None, {"columns": columns})
