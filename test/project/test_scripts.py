"""What the scripts decide to install and to run, and how the tests are chosen and kept apart."""

import os
import shutil
import sys

import pytest
from helpers import ROOT
from installs import succeed
from isolation import DOMAINS, replace_ros_settings, reserved_domain


@pytest.fixture
def scripts(tmp_path):
    return shutil.copytree(ROOT / "scripts", tmp_path / "scripts")


@pytest.mark.parametrize(
    ("command", "extras"),
    [
        ("affect-sensing analyze train.wav", []),
        ("affect-sensing train ratings.csv --from default", ["adapt"]),
        ("affect-sensing train --from=default ratings.csv", ["adapt"]),
        ("python -m affect_sensing train --from default ratings.csv", ["adapt"]),
        ("affect-sensing scorecard", ["adapt"]),
        ("affect-sensing train", ["train"]),
        ("affect-sensing train far--from.csv --output far--from", ["train"]),
        ("affect-sensing study 2012 corpus", ["train"]),
    ],
)
def test_torch_is_installed_only_for_the_verbs_that_need_it(scripts, command, extras):
    asked = scripts / "asked"
    (scripts / "lib" / "steps.sh").write_text(
        'set_up() { echo "$@" >"$root/scripts/asked"; exit; }'
    )
    succeed(scripts / "with-env", *command.split(), env=os.environ | {"AFFECT_SENSING_EXTRAS": ""})
    assert asked.read_text().split() == extras


@pytest.mark.parametrize(
    ("given", "passed"), [([], ["--quick"]), (["-x"], ["--quick", "-x"]), (["-x", "--all"], ["-x"])]
)
def test_scripts_test_is_quick_unless_it_is_asked_for_all(scripts, given, passed):
    (scripts / "with-env").write_text('#!/bin/sh\necho "$@"\n')
    *linters, tests = succeed(scripts / "test", *given).splitlines()
    assert {line.split()[0] for line in linters} == {"ruff", "lint-imports", "mypy"}
    assert [word for word in tests.split() if word in ("--quick", "--all", "-x")] == passed


@pytest.mark.parametrize(
    ("arguments", "chosen"),
    [
        ([], ["plain", "marked", "live", "live_and_quick", "of_corpora"]),
        (["--quick"], ["plain", "live_and_quick"]),
        (["--quick", "test_some.py"], ["plain", "marked", "live", "live_and_quick", "of_corpora"]),
        (["--quick", "-k", "marked"], ["marked"]),
        (["--quick", "-m", "slow"], ["marked", "live", "of_corpora"]),
    ],
)
def test_a_slow_test_is_left_out_only_when_nothing_names_it(tmp_path, arguments, chosen):
    for file in (ROOT / "test").glob("*.py"):
        if not file.name.startswith("test_"):
            shutil.copy(file, tmp_path)
    (tmp_path / "test_some.py").write_text(
        "import pytest, helpers\n"
        "def test_plain(): ...\n"
        "@pytest.mark.slow\ndef test_marked(): ...\n"
        "def test_live(graph): ...\n"
        "@pytest.mark.quick\ndef test_live_and_quick(graph): ...\n"
        "@helpers.needs_data\ndef test_of_corpora(): ...\n"
    )
    command = [sys.executable, "-m", "pytest", "--collect-only", "-q", "--disable-warnings"]
    lines = succeed(*command, *arguments, cwd=tmp_path).splitlines()
    assert [line.partition("::test_")[2] for line in lines if "::" in line] == chosen


@pytest.mark.parametrize(
    ("distribution", "added"), [("jazzy", {}), ("humble", {"ROS_LOCALHOST_ONLY": "1"})]
)
def test_the_callers_ros_settings_do_not_reach_the_tests(distribution, added):
    kept = {"ROS_DISTRO": distribution, "AMENT_PREFIX_PATH": "/opt/ros"}
    chosen = ("ROS_LOCALHOST_ONLY", "ROS_DOMAIN_ID", "ROS_STATIC_PEERS", "RMW_IMPLEMENTATION")
    variables = kept | dict.fromkeys([*chosen, "FASTRTPS_DEFAULT_PROFILES_FILE"], "1")
    replace_ros_settings(variables)
    ours = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_PYTHON_CHECK_FIELDS": "1"}
    assert variables == kept | ours | added


def test_a_domain_that_is_held_is_not_given_out_again():
    with reserved_domain() as held:
        for _ in DOMAINS:
            with reserved_domain() as other:
                assert other not in (held, int(os.environ["ROS_DOMAIN_ID"]))
