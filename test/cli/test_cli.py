import csv
import io
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
import yaml
from helpers import SAMPLE, cli, json_rows, silence, write

from affect_sensing.cli.verbs import report
from affect_sensing.errors import AffectError
from affect_sensing.model.folder import load_model
from affect_sensing.pipeline import Pipeline
from affect_sensing.stream import DIMENSIONS
from affect_sensing.support.console import say


def test_csv_and_jsonl_have_the_documented_columns(sample_rows):
    rows = list(csv.DictReader(io.StringIO(cli("analyze", SAMPLE, "--format", "csv").stdout)))
    place = ["file", "turn_id", "segment_index", "start", "end", "end_of_turn"]
    fields = [
        name + end for name in DIMENSIONS for end in ("", "_spread", "_confidence", "_derived")
    ]
    assert (
        list(rows[0])
        == list(sample_rows[0])
        == [*place, *fields, "model", "model_checksum", "version"]
    )
    assert [float(row["valence"]) for row in rows] == [row["valence"] for row in sample_rows]


def test_the_table_fits_a_terminal_and_marks_derived_dimensions(sample_rows):
    lines = cli("analyze", SAMPLE.name, cwd=SAMPLE.parent).stdout.splitlines()
    assert lines[3].split()[2:] == ["activation", "expectation*", "intensity", "power*", "valence"]
    assert len(lines[4:]) == len(sample_rows)
    assert max(map(len, lines)) <= 80


def test_each_file_starts_fresh_and_silence_has_no_rows(tmp_path, sample_rows):
    quiet = write(tmp_path / "quiet.wav", silence(1))
    assert json_rows("analyze", SAMPLE, quiet, SAMPLE) == sample_rows * 2


def test_per_turn_and_per_file(tmp_path):
    turns = json_rows("analyze", SAMPLE, "--per", "turn")
    quiet = write(tmp_path / "quiet.wav", silence(1))
    whole, empty = json_rows("analyze", SAMPLE, quiet, "--per", "file")
    assert [turn["turn_id"] for turn in turns] == [0, 1, 2, 3]
    mean = np.average([t["power"] for t in turns], weights=[t["end"] - t["start"] for t in turns])
    assert whole["power"] == pytest.approx(mean, abs=1e-3)
    assert (whole["start"], whole["end"]) == (turns[0]["start"], turns[-1]["end"])
    assert set([*empty.values()][:-3]) == {str(quiet), None}


def test_bad_files_get_a_line_each_and_the_rest_are_processed(tmp_path, sample_rows):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "bare").mkdir()
    (tmp_path / "notes.wav").write_text("These are words, and not sound. " * 99)
    (tmp_path / "notes.mp3").write_text("These are words, and not sound. " * 99)
    causes = {
        "absent.wav": "No such file",
        "empty.wav": "is empty",
        "notes.wav": "not readable as WAV",
        "notes.mp3": "not readable as WAV",
        "bare": "no audio files or bags",
    }
    result = cli("analyze", *causes, SAMPLE, "--format", "jsonl", cwd=tmp_path)
    assert result.returncode == 1
    for line, (name, cause) in zip(result.stderr.splitlines(), causes.items(), strict=True):
        assert line.startswith(f"error: {name}: ")
        assert cause in line
    assert len(result.stdout.splitlines()) == len(sample_rows)


def test_an_array_without_speech_on_its_first_channel_says_how_to_choose(tmp_path, speech):
    path = write(tmp_path / "array.wav", speech[:40_000, None] * [0, 0, 1, 0])
    assert "--channel" in cli("analyze", path).stderr
    assert json_rows("analyze", path, "--channel", "2")


@pytest.mark.parametrize(
    "words",
    [
        ["analyze", "NAME.wav"],
        ["analyze", "absent NAME.wav"],
        ["analyze", "NAME.wav", "--model", "NAME"],
        ["analyze", "--segments", "turns.csv", "--format", "csv"],
        ["analyze", "NAME.wav", "--segments", "NAME.wav"],
        ["plugins", "NAME.wav"],
    ],
    ids=" ".join,
)
def test_a_name_stays_text_in_a_terminal(tmp_path, words):
    name = "a\x1b]0;title\x07\x9b2J"
    write(tmp_path / f"{name}.wav", silence(1))
    (tmp_path / "turns.csv").write_text(f"file,speaker,start,end\n{name}.wav,{name},0,1\n")
    result = cli(*(word.replace("NAME", name) for word in words), cwd=tmp_path)
    shown = result.stdout + result.stderr
    assert r"a\x1b]0;title\x07\x9b2J" in shown
    assert shown.replace("\n", "").isprintable()


def test_letters_that_the_locale_lacks_are_escaped(tmp_path):
    write(tmp_path / "会.wav", silence(1))
    result = cli("analyze", "会.wav", cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (result.returncode, result.stdout) == (0, "\\u4f1a.wav: no speech\n")


def test_a_remark_stays_one_line_of_text_and_a_fault_keeps_its_lines(capsys):
    say("Speaker \x1b[2J\n\udcff")
    report("2 faults\nline 2: \x1b[2J\r")
    lines = [r"Speaker \x1b[2J\n\udcff", "error: 2 faults", r"line 2: \x1b[2J\r"]
    assert capsys.readouterr().err.splitlines() == lines


def test_a_file_name_stays_text_in_a_spreadsheet(tmp_path):
    write(tmp_path / "=1+1.wav", silence(1))
    result = cli("analyze", "=1+1.wav", "--per", "file", "--format", "csv", cwd=tmp_path)
    assert result.stdout.splitlines()[1].startswith("'=1+1.wav,")


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--model", "opensmil", "Did you mean 'opensmile'? Choices: default, opensmile"),
        ("--detector", "vad", "Choices: energy, silero, webrtc"),
        ("--channel", "left", "auto, mix or a channel's number"),
        ("--step", "0.1", "step"),
        ("--audio-format", "S16:16000:1", "unknown sample format"),
        ("--memory", "long", "'conversation' or 'turn'"),
    ],
)
def test_a_bad_option_names_the_choices(option, value, message):
    result = cli("analyze", SAMPLE, option, value)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert message in line


def edit_card(folder, **changes):
    card = yaml.safe_load((folder / "card.yaml").read_text())
    (folder / "card.yaml").write_text(yaml.safe_dump(card | changes))


def flip_a_weight(folder):
    content = bytearray((folder / "estimator.onnx").read_bytes())
    content[len(content) // 2] ^= 0x40
    (folder / "estimator.onnx").write_bytes(content)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "card.yaml").unlink(), "card.yaml: No such file"),
        (lambda folder: (folder / "card.yaml").write_text("a: [b"), "line 1: not valid YAML"),
        (lambda folder: (folder / "card.yaml").write_text(""), "should be lines of"),
        (lambda folder: (folder / "estimator.onnx").unlink(), "estimator.onnx is missing"),
        (flip_a_weight, "estimator.onnx is damaged"),
        (lambda folder: edit_card(folder, format_version=99), "needs a newer affect_sensing"),
        (lambda folder: edit_card(folder, extractor={"name": "set_c"}), "unknown extractor"),
    ],
)
def test_a_damaged_model_names_the_cause(tmp_path, damage, message):
    folder = shutil.copytree(load_model("opensmile").folder, tmp_path / "model")
    damage(folder)
    with pytest.raises(AffectError, match=message):
        Pipeline(load_model(folder))


def test_analyze_imports_only_what_its_options_need():
    result = cli("analyze", SAMPLE, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {
        "torch",
        "rclpy",
        "opensmile",
        "opensmile_engine",
        "scipy",
        "rosbags",
        "matplotlib",
        "av",
        "affect_sensing.training",
        "affect_sensing.corpora",
        "affect_sensing.analysis.plots",
        "affect_sensing.analysis.marked_turns",
        "affect_sensing.analysis.transcript_files",
    }


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_that_a_library_turns_into_an_error_is_still_a_stop(stop):
    program = f"""
import signal
from affect_sensing.cli import main, verbs

@verbs.verbs.result_callback()
def convert(_result):
    try:
        signal.raise_signal({int(stop)})
    except BaseException:
        raise RuntimeError("Unable to convert call argument") from None

main(["plugins"])
"""
    command = [sys.executable, "-c", program]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (128 + stop, "")


def test_a_stop_that_python_drops_in_a_finaliser_still_stops():
    program = """
import signal, time
from affect_sensing.cli import main, verbs

class Stopping:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

@verbs.verbs.result_callback()
def go_on(_result):
    Stopping()
    time.sleep(20)
    print("It went on")

main(["plugins"])
"""
    words = [sys.executable, "-c", program]
    result = subprocess.run(words, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (130, "")
    assert "It went on" not in result.stdout
