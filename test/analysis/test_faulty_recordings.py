"""What analyze makes of recordings and places that are not as they should be."""

import csv
import io
import os
import resource
import signal

import numpy as np
import pytest
import yaml
from click.testing import CliRunner
from helpers import SAMPLE, cli, silence, tone, write
from media import encode
from recorder import audio, info, record

from affect_sensing import DIMENSIONS, AffectError, Analyzer
from affect_sensing.cli.analyze import command

QOS = {
    "history": 3,
    "depth": 0,
    "reliability": 1,
    "durability": 2,
    "liveliness": 1,
    "avoid_ros_namespace_conventions": False,
} | {name: {"sec": 0, "nsec": 0} for name in ("deadline", "lifespan", "liveliness_lease_duration")}


@pytest.fixture
def analyze(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def analyze(*words):
        """The rows, and what went to stderr."""
        words = [*map(str, words), "--format", "csv", "--jobs", "1"]
        result = CliRunner().invoke(command, words, catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return list(csv.DictReader(io.StringIO(result.stdout))), result.stderr

    return analyze


def test_a_folder_gives_every_format_and_counts_what_it_skips(analyze, tmp_path, sentence):
    for name in ("a.m4a", "b.WEBM", "c.mov", "d.wma"):
        (tmp_path / name).write_bytes(encode(name[2:].lower(), sentence))
    for name in ("a.txt", "b.TXT", "c.dss", "README"):
        (tmp_path / name).touch()
    rows, told = analyze(".", "--per", "turn")
    assert [row["file"] for row in rows] == ["a.m4a", "b.WEBM", "c.mov", "d.wma"]
    assert "Skipped 4 other files in .: 2 .txt, 1 without a suffix, 1 .dss\n" in told


def test_damage_is_told_by_the_command_and_by_python(analyze, tmp_path, speech):
    data = encode("opus", speech)
    (tmp_path / "a.opus").write_bytes(data[: len(data) // 8] + data[len(data) // 8 + 512 :])
    rows, told = analyze("a.opus", "--per", "turn")
    assert float(rows[-1]["end"]) == pytest.approx(15.45, abs=0.15)
    assert told.startswith("warning: a.opus: audio is damaged or missing at")
    with pytest.warns(UserWarning, match="a.opus: audio is damaged"):
        Analyzer().analyze_file(tmp_path / "a.opus")


@pytest.mark.parametrize("segments", [[], ["--segments", "turns.csv"]])
def test_clipping_and_the_channel_in_use_are_told(analyze, tmp_path, sentence, segments):
    (tmp_path / "turns.csv").write_text("start,end\n0,0.9\n")
    write(tmp_path / "a.wav", np.column_stack([sentence, (30 * sentence).clip(-1, 1)]))
    _, told = analyze("a.wav", *segments)
    assert "a.wav: used channel 1 of 2. Choose another with --channel\n" in told
    assert "warning: a.wav: the audio is clipping" in told
    assert "clipping" in analyze("a.wav", "--channel", "mix", *segments)[1]
    assert "clipping" not in analyze("a.wav", "--channel", "0", *segments)[1]


@pytest.mark.parametrize(
    "pause",
    [
        silence(2),
        silence(2) + 0.2,
        tone(2, 50, 0.005),
        np.random.default_rng(0).normal(0, 0.003, 32_000),
    ],
    ids=["zeros", "offset", "hum", "hiss"],
)
def test_a_silent_segment_is_empty_and_moves_no_other(analyze, tmp_path, sentence, pause):
    write(tmp_path / "a.wav", np.concatenate([pause, sentence]))
    (tmp_path / "both.csv").write_text("start,end\n0,2\n2,4.5\n")
    (tmp_path / "speech.csv").write_text("start,end\n2,4.5\n")
    for per in ("estimate", "turn", "file"):
        both, alone = (
            analyze("a.wav", "--per", per, "--segments", table)[0]
            for table in ("both.csv", "speech.csv")
        )
        if per != "file":
            silent = both.pop(0)
            assert (silent["start"], silent["end"]) == ("0.0", "2.0")
            ends = ("", "_spread", "_confidence")
            assert {silent[name + end] for name in DIMENSIONS for end in ends} == {""}
        assert [row["valence"] for row in both] == [row["valence"] for row in alone] != []


@pytest.mark.parametrize(("gain", "bounds"), [(0.003, "0,2.5"), (0.05, "0.4,0.45")])
def test_a_segment_of_faint_speech_is_not_silence(analyze, tmp_path, sentence, gain, bounds):
    write(tmp_path / "a.wav", gain * sentence, subtype="FLOAT")
    (tmp_path / "turns.csv").write_text(f"start,end\n{bounds}\n")
    assert analyze("a.wav", "--per", "turn", "--segments", "turns.csv")[0][0]["valence"]


def test_silent_segments_can_be_plotted(analyze, tmp_path):
    pytest.importorskip("matplotlib", reason="the extra 'plots' is absent")
    (tmp_path / "turns.csv").write_text("start,end\n2,2.8\n3,4\n")
    analyze(SAMPLE, "--segments", "turns.csv", "--plot", "a.svg")
    assert "turn 1" in (tmp_path / "a.svg").read_text()


def test_a_plot_that_finds_no_room_leaves_the_earlier_one(tmp_path):
    pytest.importorskip("matplotlib", reason="the extra 'plots' is absent")
    from affect_sensing.analysis.plots.drawing import save_plot
    from affect_sensing.analysis.plots.outline import Outline

    save_plot(Outline("auto"), "earlier", target := tmp_path / "a.png")
    earlier, limits = target.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(AffectError, match="cannot write the plot"):
            save_plot(Outline("auto"), "later", target)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert (target.read_bytes(), list(tmp_path.iterdir())) == (earlier, [target])


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
@pytest.mark.parametrize(
    "edit",
    [
        {"offered_qos_profiles": yaml.safe_dump([QOS])},
        {"offered_qos_profiles": [QOS]},
        {"type_description_hash": "RIHS01_" + "0" * 64},
    ],
)
def test_a_bag_whose_metadata_was_edited_is_read(analyze, tmp_path, sentence, storage, edit):
    bag = record(tmp_path / "bag", audio((sentence * 32_767).astype("i2")) + info(), storage)
    expected, _ = analyze("bag")
    metadata = yaml.safe_load((bag / "metadata.yaml").read_text())
    for topic in metadata["rosbag2_bagfile_information"]["topics_with_message_count"]:
        topic["topic_metadata"] |= edit
    (bag / "metadata.yaml").write_text(yaml.safe_dump(metadata, sort_keys=False))
    assert analyze("bag")[0] == expected != []


@pytest.mark.parametrize(
    "locale",
    [{"PYTHONIOENCODING": "ascii"}, {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}],
)
def test_csv_is_utf_8_in_an_ascii_locale(tmp_path, locale):
    write(tmp_path / "Zoë 会.wav", silence(1))
    (tmp_path / "turns.csv").write_bytes("start,end,speaker\n0,1,Müller\n".encode())
    words = ["Zoë 会.wav", "--segments", "turns.csv", "--format", "csv"]
    result = cli("analyze", *words, cwd=tmp_path, env=os.environ | locale, encoding="utf-8")
    assert result.stdout.splitlines()[1].startswith("Zoë 会.wav,Müller,")


def test_a_bags_doubtful_format_is_told_by_the_command_and_by_python(analyze, tmp_path):
    messages = audio(np.zeros(480_000, "i2"), layout="AudioData", rate=48_000, size=4800)
    record(tmp_path / "bag", messages + info(16_000))
    with pytest.warns(
        UserWarning, match="bag: check the format of /audio/audio: .*48,?000"
    ) as told:
        Analyzer().analyze_file(tmp_path / "bag")
    assert len(told) == 1
    assert analyze("bag")[1].startswith("warning: bag: check the format")


@pytest.mark.parametrize("noise", [0, 0.001, 0.012])
def test_long_silences_in_a_segment_count_for_nothing(analyze, tmp_path, sentence, noise):
    samples = np.concatenate([silence(2), sentence, silence(6), sentence, silence(3)])
    write(tmp_path / "a.wav", samples + np.random.default_rng(0).normal(0, noise, len(samples)))
    (tmp_path / "loose.csv").write_text("start,end\n0,16\n")
    (tmp_path / "tight.csv").write_text("start,end\n1.8,4.6\n10.4,13.2\n")
    (loose,), _ = analyze("a.wav", "--segments", "loose.csv", "--per", "turn")
    (tight,), _ = analyze("a.wav", "--segments", "tight.csv", "--per", "file")
    assert (loose["start"], loose["end"]) == ("0.0", "16.0")
    for name in DIMENSIONS:
        assert float(loose[name]) == pytest.approx(float(tight[name]), abs=0.1)
    rows, _ = analyze("a.wav", "--segments", "loose.csv")
    empty = [float(row[edge]) for row in rows if not row["valence"] for edge in ("start", "end")]
    assert empty == pytest.approx([0, 1.8, 4.6, 10.4, 13.2, 16], abs=0.3)
    assert [int(row["segment_index"]) for row in rows] == list(range(len(rows)))
    assert [row["end_of_turn"] for row in rows].count(rows[-1]["end_of_turn"]) == 1


@pytest.mark.parametrize(("seconds", "is_rated"), [(0.002, False), (0.5, True)])
def test_a_click_in_a_segment_is_silence_and_a_tone_is_not(analyze, tmp_path, seconds, is_rated):
    write(tmp_path / "a.wav", np.concatenate([silence(2), tone(seconds, 1000, 0.9), silence(2)]))
    (tmp_path / "turns.csv").write_text("start,end\n0,4\n")
    (row,), _ = analyze("a.wav", "--segments", "turns.csv", "--per", "turn")
    assert bool(row["valence"]) == is_rated


@pytest.mark.parametrize("suffix", ["ac3", "mp4"])
def test_a_films_centre_is_heard(analyze, tmp_path, sentence, suffix):
    frames = sentence[:, None] * np.float32([0, 0, 1, 0, 0, 0])
    (tmp_path / "film").write_bytes(encode(suffix, frames, rate=48_000, layout="5.1"))
    rows, told = analyze("film", "--per", "turn")
    assert "used channel 2 of 6" in told
    assert rows == analyze("film", "--per", "turn", "--channel", "2")[0] != []


def test_python_is_told_of_a_channel_without_speech(tmp_path, sentence):
    frames, analyzer = sentence[:, None] * [0, 0, 1, 0, 0, 0], Analyzer()
    with pytest.warns(UserWarning, match="a.wav: no speech on channel 0 of 6. Choose another"):
        assert analyzer.analyze_file(write(tmp_path / "a.wav", frames)) == []
    with pytest.warns(UserWarning, match="^no speech on channel 0 of 6"):
        assert analyzer.analyze_array(frames, 16_000) == []


@pytest.mark.parametrize("subtype", ["ULAW", "ALAW"])
def test_clipping_is_told_of_telephone_audio(analyze, tmp_path, sentence, subtype):
    write(tmp_path / "a.wav", (30 * sentence).clip(-1, 1), subtype=subtype)
    assert "the audio is clipping" in analyze("a.wav")[1]


def test_clipping_is_told_of_an_array(sentence):
    frames = np.column_stack([(30 * sentence).clip(-1, 1), sentence])
    with pytest.warns(UserWarning, match=r"^the audio is clipping .*Analyzer\(channel="):
        Analyzer().analyze_array(frames, 16_000)


def test_a_folder_gives_its_ts_videos_and_skips_typescript(analyze, tmp_path, sentence):
    (tmp_path / "film.TS").write_bytes(encode("ts", sentence))
    (tmp_path / "code.ts").write_text("Game.start();\n" * 99)
    rows, told = analyze(".", "--per", "turn")
    assert [row["file"] for row in rows] == ["film.TS"]
    assert "Skipped 1 other file in .: 1 .ts" in told
