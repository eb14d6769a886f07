"""The nodes' parameter file, on recordings."""

import pytest
import recorder
from helpers import ROOT, SAMPLE, cli, json_rows

from affect_sensing import AffectError, Analyzer
from affect_sensing.analysis.pipelines import PipelineOptions, gather_options


def saved(folder, *sections):
    text = "".join(f"{node}:\n  ros__parameters: {{{values}}}\n" for node, values in sections)
    (folder / "params.yaml").write_text(text)
    return folder / "params.yaml"


def test_the_shipped_file_changes_nothing():
    assert gather_options({}, ROOT / "config" / "affect.yaml", pytest.fail) == PipelineOptions()


@pytest.mark.parametrize(
    "node",
    ["/**", "turn_detector", "/**/turn_detector", "/*/turn_detector", "/robot/turn_detector"],
)
def test_a_node_is_found_in_any_namespace_and_a_later_section_wins(tmp_path, node):
    first = "/**/**", "end_silence: 2, detector: webrtc, detector_options: {a: 1}"
    file = saved(tmp_path, first, (node, "end_silence: 3, detector_options.b: 2"))
    options = gather_options({}, file, pytest.fail)
    assert (options.end_silence, options.detector_options) == (3, {"a": "1", "b": "2"})
    assert gather_options({"detector": "energy"}, file, pytest.fail).detector_options == {}


def test_naming_the_plugin_that_the_file_takes_by_default_keeps_its_options(tmp_path):
    file = saved(tmp_path, ("/**", "detector_options: {a: 1}, text_model_options: {b: 2}"))
    options = gather_options({"detector": "silero", "text_model": "default"}, file, pytest.fail)
    assert (options.detector_options, options.text_model_options) == ({"a": "1"}, {"b": "2"})


def test_its_path_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(saved(tmp_path, ("/**", "end_silence: 2")).parent))
    assert len(json_rows("analyze", SAMPLE, "--params-file=~/params.yaml", "--per", "turn")) == 1


def test_its_settings_act_in_the_command_and_in_python_unless_an_option_is_given(tmp_path):
    moods = "upset_valence_below: 1, upset_intensity_above: -1, upset_seconds: 2"
    sections = ("/**", "end_silence: 2, step: 0.5, speakers: off"), ("affect_interpreter", moods)
    file = saved(tmp_path, *sections)
    rows = json_rows("analyze", SAMPLE, "--params-file", file, "--step", 1)
    assert {row["turn_id"] for row in rows} == {0}
    assert rows[1]["end"] - rows[0]["end"] == pytest.approx(1)
    assert "upset" in [m.mood for m in Analyzer(params_file=file).analyze_file(SAMPLE, per="mood")]


def test_it_can_turn_off_a_bags_muting(tmp_path, sentence):
    audio = recorder.info() + recorder.audio((sentence * 32_767).astype("<i2"))
    bag = recorder.record(tmp_path / "bag", audio + recorder.speaking(0, True))
    file = saved(tmp_path, ("audio_capture", "mute_while_speaking: false"))
    assert not json_rows("analyze", bag)
    assert json_rows("analyze", bag, "--params-file", file)


@pytest.mark.parametrize(
    ("sections", "cause"),
    [
        ([("turn_detector", "end_silense: 1")], "Did you mean 'end_silence'"),
        ([("turn_detector", "upset_seconds: 1")], "belongs under affect_interpreter"),
        ([("/**", "end_silence: 99")], "for turn_detector: end_silence should be less than"),
        ([("/a/**", "step: 1"), ("/b/turn_detector", "pre_roll: 1")], "for /a, /b. Keep those"),
        ([("camera", "rate: 30")], "sets no parameter"),
        ([], "parameters belong under a node's name"),
    ],
)
def test_a_fault_is_named(tmp_path, sections, cause):
    with pytest.raises(AffectError, match=cause):
        Analyzer(params_file=saved(tmp_path, *sections))


def test_a_slip_that_every_node_is_given_warns(tmp_path):
    file = saved(tmp_path, ("/**", "step: 1, end_silense: 2"))
    assert "Ours is 'end_silence'" in cli("analyze", "gone.wav", "--params-file", file).stderr
