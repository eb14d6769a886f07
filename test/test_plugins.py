import os
import subprocess
import sys

import numpy as np
import pytest
from absent import without
from helpers import (
    ROOT,
    cli,
    install_copies,
    json_rows,
    tone,
    wait_until,
    write,
    write_outside_model,
)

from affect_sensing.errors import AffectError
from affect_sensing.support import registry


@pytest.fixture
def outside_model(tmp_path):
    return write_outside_model(tmp_path)


def test_plugins_are_listed_with_the_reason_for_a_failure(outside_plugin):
    result = cli("plugins", env=os.environ | outside_plugin)
    about = {tuple(line.split()[:2]): line for line in result.stdout.splitlines()}
    assert result.returncode == 0
    assert "1,882 features" in about["extractor", "set_a"]
    assert "Anything but silence" in about["detector", "any_sound"]
    assert "No module named 'outside_plugin_that_is_missing'" in about["detector", "broken"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": -40}, "Did you mean 'threshold_db'"),
        ({"threshold_db": 5}, "equal to 0, not 5"),
    ],
)
def test_a_plugins_options_are_checked(options, message):
    with pytest.raises(AffectError, match=message):
        registry.create("detector", "energy", options=options)


def test_a_plugin_without_options_refuses_any():
    with pytest.raises(AffectError, match="unknown setting 'threshold'"):
        registry.create("detector", "silero", options={"threshold": 1})


def test_a_built_in_plugin_loads_without_a_scan_of_every_package(monkeypatch):
    monkeypatch.delattr(registry, "_registered")
    assert registry.load("detector", "silero").__name__ == "Silero"


def test_outside_plugins_run_in_analyze(tmp_path, outside_plugin, outside_model):
    path = write(tmp_path / "beep.wav", np.pad(tone(0.5, height=0.25), 8000))
    arguments = ["--model", outside_model, "--detector", "any_sound"]
    (row,) = json_rows("analyze", path, *arguments, env=os.environ | outside_plugin)
    assert row["activation"] == 0.25
    assert (row["valence"], row["valence_spread"], row["valence_confidence"]) == (None, None, 0)


def test_an_outside_corpus_is_recognised_and_scored(
    tmp_path, outside_plugin, outside_model, speech
):
    turn = speech[:40_000] / speech[:40_000].max()
    for peak in (0.2, 0.4, 0.6):
        write(tmp_path / f"{peak}.wav", turn * peak)
    write(tmp_path / "0.0.wav", turn * 0)
    (tmp_path / "named_values").touch()
    arguments = ["--model", outside_model, "--jobs", 1]
    (row,) = json_rows("evaluate", tmp_path, *arguments, env=os.environ | outside_plugin)
    assert [row[name] for name in ("clips", "coverage", "r", "ccc", "mse")] == [4, 0.75, 1, 1, 0]


@pytest.mark.quick
def test_outside_plugins_run_in_the_live_nodes(graph, outside_plugin, outside_model):
    heard, _ = graph.listen_to_results()
    process = graph.play(
        "beeps",
        f"model:={outside_model}",
        audio_capture={"source_options": {"height": 0.75}},
        turn_detector={"detector": "any_sound"},
        environment=outside_plugin,
    )
    assert process.returncode == 0
    assert [line.split()[5] for line in process.printed().splitlines()] == ["+0.75", "+0.75"]
    wait_until(lambda: heard, "an estimate")
    assert np.isnan(heard[0].power.value)


def test_plugins_that_import_from_the_types_own_modules_still_run(graph, tmp_path):
    installed = install_copies(tmp_path, ROOT / "test" / "direct_plugin")
    model = write_outside_model(tmp_path, "level", "level_as_power")
    heard, _ = graph.listen_to_results()
    process = graph.play(
        "hum", f"model:={model}", turn_detector={"detector": "wrapped"}, environment=installed
    )
    assert process.returncode == 0
    assert "humming on channel auto" in process.log()
    wait_until(lambda: heard and heard[-1].end_of_turn, "the last estimate")
    assert [(each.voice_id, round(each.power.value, 2)) for each in heard] == [("hummer", -0.2)] * 2


def test_a_plugin_can_be_imported_with_only_a_robots_libraries(tmp_path):
    absent = ("av", "chardet", "python_calamine", "rosbags", "rclpy", "scipy", "torch")
    command = [sys.executable, "-c", "import affect_sensing.plugins"]
    subprocess.run(command, env=without(tmp_path, *absent), check=True)
