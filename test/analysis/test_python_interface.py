import doctest
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
import soxr
from helpers import ROOT, SAMPLE, silence, write
from hypothesis import given, settings
from hypothesis import strategies as st

import affect_sensing
from affect_sensing import AffectError, Analyzer


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer()


@pytest.fixture(scope="module")
def short(speech):
    return speech[:88_000]


@pytest.fixture(scope="module")
def expected(analyzer, short):
    return analyzer.analyze_array(short, 16_000)


def assert_close(found, expected, tolerance=1e-4):
    assert len(found) == len(expected) > 0
    for one, other in zip(found, expected, strict=True):
        assert one.as_row() == pytest.approx(other.as_row(), abs=tolerance)


@pytest.mark.parametrize("name", ["affect_sensing", "affect_sensing.analysis.analyzer"])
def test_the_docstrings_examples(monkeypatch, name):
    monkeypatch.chdir(ROOT)
    failed, attempted = doctest.testmod(sys.modules[name], verbose=False)
    assert (failed, attempted > 0) == (0, True)


def test_the_manuals_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    # A blank line in place of each fence ends the expected output.
    text = (ROOT / "docs" / "python.md").read_text().replace("```", "\n")
    examples = doctest.DocTestParser().get_doctest(text, {}, "python.md", "python.md", 0)
    failed, attempted = doctest.DocTestRunner(False, optionflags=doctest.ELLIPSIS).run(examples)
    assert (failed, attempted > 0) == (0, True)


def test_importing_the_package_imports_nothing_else():
    code = "import sys; a = {*sys.modules}; import affect_sensing; print(*{*sys.modules} - a)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "affect_sensing\n"


def test_onnxruntimes_telemetry_does_not_start(tmp_path):
    """Once started, it leaves a session file and a device id."""
    places = dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME"], str(tmp_path))
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    code = "import affect_sensing; affect_sensing.Analyzer()"
    subprocess.run([sys.executable, "-c", code], env=environment | places, check=True)
    assert list(tmp_path.iterdir()) == []


def test_the_names_are_the_same_for_programs_and_for_type_checkers():
    for_checkers = {}
    source = (ROOT / "affect_sensing" / "__init__.py").read_text()
    exec(source.replace("TYPE_CHECKING = False", "TYPE_CHECKING = True"), for_checkers)
    for name in affect_sensing.__all__:
        assert getattr(affect_sensing, name) is for_checkers[name]
        assert name in dir(affect_sensing)
    assert not hasattr(affect_sensing, "Analyser")
    assert (ROOT / "affect_sensing" / "py.typed").is_file()


def test_a_file_gives_the_commands_rows(analyzer, sample_rows):
    for stretch, row in zip(analyzer.analyze_file(SAMPLE), sample_rows, strict=True):
        assert list(row) == ["file", *stretch.as_row(), "model", "model_checksum", "version"]
        assert row | stretch.as_row() == pytest.approx(row, abs=1e-4)
        assert all(getattr(stretch, n).value == stretch.as_row()[n] for n in stretch.reading)


@pytest.mark.parametrize(
    ("kind", "subtype", "scale", "middle"),
    [
        ("int16", "PCM_16", 2**15, 0),
        (">i2", "PCM_16", 2**15, 0),
        ("int32", "PCM_32", 2**31, 0),
        ("uint8", "PCM_U8", 2**7, 128),
        ("float64", "DOUBLE", 1, 0),
    ],
)
def test_an_array_gives_what_its_file_does(analyzer, tmp_path, short, kind, subtype, scale, middle):
    frames = soxr.resample(short, 16_000, 44_100)[:, None] * [1, 0.5]
    samples = (frames * scale + middle).astype(kind)
    path = write(tmp_path / "a.wav", (samples.astype(float) - middle) / scale, 44_100, subtype)
    assert analyzer.analyze_array(samples, 44_100.0) == analyzer.analyze_file(path) != []


def test_no_speech_is_an_empty_list(analyzer):
    for samples in ([], np.zeros((0, 2)), silence(1), np.full(16_000, np.nan)):
        assert analyzer.analyze_array(samples, 16_000, per="file") == []


@pytest.mark.parametrize(
    ("samples", "rate", "message"),
    [
        (np.zeros((2, 16_000)), 16_000, r"\(2, 16000\) look transposed.*samples\.T"),
        (np.zeros((1, 100)), 16_000, "transposed"),
        (np.zeros((1, 100, 2)), 16_000, "not of shape"),
        ([np.zeros(100), np.zeros(50)], 16_000, "concatenate chunks"),
        ([1, 2, 3], 16_000, "not int64"),
        (b"\0\0", 16_000, "frombuffer"),
        (np.zeros(100), 16, "16 Hz is outside"),
        (np.zeros(100), 44.1, "whole number of hertz"),
        (16_000, np.zeros(100), "whole number of hertz"),
    ],
)
def test_a_bad_array_names_the_cause(analyzer, samples, rate, message):
    with pytest.raises(AffectError, match=message):
        analyzer.analyze_array(samples, rate)
    with pytest.raises(AffectError, match=message):
        analyzer.stream(rate).feed(samples)


def test_bad_options_name_the_choices(analyzer):
    with pytest.raises(AffectError, match="Did you mean 'turn'"):
        analyzer.analyze_file(SAMPLE, per="turns")
    with pytest.raises(AffectError, match=r"Choices: estimate, mood, turn$"):
        analyzer.stream(16_000, per="file")
    with pytest.raises(AffectError, match="auto, mix or a channel's number"):
        Analyzer(channel=-1)
    with pytest.raises(AffectError, match="step"):
        Analyzer(step=0.01)


def test_the_step_sets_the_time_between_estimates(sentence):
    ends = [each.end for each in Analyzer(step=0.25).analyze_array(sentence, 16_000)]
    assert np.diff(ends[:-1]) == pytest.approx([0.25] * (len(ends) - 2))
    assert len(ends) > 8


@settings(max_examples=5)
@given(cuts=st.lists(st.integers(0, 88_000), max_size=30))
def test_a_stream_gives_the_same_for_any_chunks_in_a_reused_buffer(analyzer, short, expected, cuts):
    stream, found = analyzer.stream(16_000), []
    for first, last in pairwise([0, 1, *sorted(max(1, cut) for cut in cuts), len(short)]):
        buffer = np.column_stack([short[first:last]] * 2)
        found += stream.feed(buffer)
        buffer[:] = 0
    assert_close(found + stream.flush(), expected)


def test_a_stream_has_its_own_state_and_can_be_reset(analyzer, short, expected):
    stream = analyzer.stream(16_000)
    found = stream.feed(short[:20_000])
    assert analyzer.analyze_array(short, 16_000) == expected
    with pytest.raises(AffectError, match="channels changed from 1 to 2"):
        stream.feed(np.zeros((100, 2)))
    assert_close(found + stream.feed(short[20_000:]) + stream.flush(), expected)
    assert stream.feed(short)[0].turn_id == 2
    stream.reset()
    assert stream.feed(np.column_stack([short] * 2)) + stream.flush() == expected


def test_threads_can_share_an_analyzer(analyzer, short, expected):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(analyzer.analyze_array, [short] * 3, [16_000] * 3)) == [expected] * 3
