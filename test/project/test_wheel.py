"""What pip installs, in new environments outside the checkout. pip fetches the dependencies."""

import json
import re
import shlex
import sys
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import soundfile
from helpers import ROOT
from installs import copy_checkout, new_python, run, succeed, without_ros
from recorder import audio, info, record

from affect_sensing.cli.verbs import VERBS

pytestmark = pytest.mark.slow

# What using a clone leaves in it.
LITTER = ("affect_sensing/talk.wav", "models/default.bak", "my-model/card.yaml", "ratings.csv")
SAMPLE_FILES = {"conversation.flac", "NOTICE.md"}


@dataclass(frozen=True)
class Environment:
    python: Path

    @property
    def sample(self):
        return self.python.parents[1] / "share/affect_sensing/samples/conversation.flac"

    def run(self, *words):
        return run(*words, env=without_ros(), cwd=self.python.parents[2])

    def install(self, requirement):
        succeed(self.python, "-m", "pip", "install", "--no-compile", requirement, env=without_ros())
        return self

    def cli(self, *arguments):
        result = self.run(self.python.with_name("affect-sensing"), *arguments)
        assert "Traceback" not in result.stdout + result.stderr, result.stderr
        return result

    def rows(self, *arguments):
        result = self.cli(*arguments, "--format", "jsonl")
        assert result.returncode == 0, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = copy_checkout(tmp_path_factory.mktemp("pip") / "my clône")
    for name in LITTER:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    return folder


@pytest.fixture(scope="module")
def built(source):
    """An sdist, and the wheel that is built from it."""
    succeed(sys.executable, "-m", "build", "--outdir", source.parent / "dist", source)
    return source.parent / "dist"


@pytest.fixture(scope="module")
def from_wheel(built, tmp_path_factory):
    python = new_python(tmp_path_factory.mktemp("wheel") / "my venv")
    return Environment(python).install(*built.glob("*.whl"))


@pytest.fixture(scope="module")
def from_git(source, tmp_path_factory):
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "Copy"]):
        succeed(*git, *words)
    python = new_python(tmp_path_factory.mktemp("git") / "venv")
    # With an extra, older pips insist on a host.
    url = source.as_uri().replace("file://", "git+file://localhost")
    return Environment(python).install(f"affect_sensing[plots] @ {url}")


@pytest.fixture(scope="module")
def inputs(from_wheel, sentence):
    """Recordings and their ratings, in the folder where that environment's commands run."""
    folder = from_wheel.python.parents[2]
    pcm = (sentence * 32_767).astype("<i2")
    for name in ("a.wav", "b.mp3", "c.flac"):
        soundfile.write(folder / name, pcm, 16_000)
    (folder / "ratings.csv").write_text("file,valence\na.wav,-0.5\nb.mp3,0\nc.flac,0.5\n")
    record(folder / "bag", audio(pcm) + info())
    mp3 = np.frombuffer((folder / "b.mp3").read_bytes(), np.uint8)
    record(folder / "mp3-bag", audio(mp3, rate=len(mp3) / 2.6, size=700) + info(coding="mp3"))
    return folder


def package_files():
    """Whatever the package holds in the checkout, as its code may read any of it."""
    found = [*ROOT.glob("affect_sensing/**/*"), *ROOT.glob("affect_sensing/models/**/*")]
    files = (path for path in found if path.is_file() and "__pycache__" not in path.parts)
    return {str(path.relative_to(ROOT)) for path in files}


def assert_same_estimates(rows, expected):
    assert len(rows) == len(expected) > 0
    for row, other in zip(rows, expected, strict=True):
        # pip may have chosen a newer onnxruntime than ours.
        assert row | {"file": ""} == pytest.approx(other | {"file": ""}, abs=0.02)


def test_the_wheel_has_the_package_its_notices_and_the_sample_and_nothing_else(built):
    with zipfile.ZipFile(*built.glob("*.whl")) as wheel:
        names = {Path(name) for name in wheel.namelist()}
    about = {name for name in names if name.parts[0].endswith(".dist-info")}
    data = {name for name in names if name.parts[0].endswith(".data")}
    assert set(map(str, names - about - data)) == package_files()
    assert {name.name for name in data} == SAMPLE_FILES
    notices = {
        "LICENSE",
        "NOTICE",
        "e5.LICENSE",
        "ge2e.LICENSE",
        "silero.LICENSE",
        "whisper.LICENSE",
        "NOTICE.md",
    }
    assert notices <= {name.name for name in names - data}


def test_the_wheels_licence_is_not_plain_apache(built):
    with zipfile.ZipFile(*built.glob("*.whl")) as wheel:
        (name,) = [name for name in wheel.namelist() if name.endswith(".dist-info/METADATA")]
        metadata = wheel.read(name).decode()
    (licence,) = re.findall(r"^License(?:-Expression)?: (.*)", metadata, re.MULTILINE)
    assert "LicenseRef-research-only" in licence.split(" AND ")


def test_the_sdist_has_what_pip_and_colcon_read_and_nothing_else(built):
    with tarfile.open(*built.glob("*.tar.gz")) as sdist:
        names = {member.name.partition("/")[2] for member in sdist if member.isfile()}
    others = {name.partition("/")[0] for name in names - package_files()}
    assert others == {
        *("LICENSE", "NOTICE", "README.md", "MANIFEST.in", "PKG-INFO", "affect_sensing.egg-info"),
        *("package.xml", "pyproject.toml", "setup.cfg", "setup.py"),
        *("config", "launch", "resource", "samples"),
    }


def test_a_copy_that_lost_the_link_to_the_models_is_refused(tmp_path):
    link = copy_checkout(tmp_path / "unzipped") / "affect_sensing" / "models"
    link.unlink()
    link.write_text("../models")
    result = run(sys.executable, "-m", "build", "--no-isolation", link.parents[1])
    assert result.returncode != 0
    assert "should be a link" in result.stdout + result.stderr


@pytest.mark.parametrize("kind", ["from_wheel", "from_git"])
def test_analyze_works_without_torch_opensmile_or_ros(request, kind, sample_rows):
    environment = request.getfixturevalue(kind)
    for module in ("torch", "opensmile", "rclpy"):
        assert "No module named" in environment.run(environment.python, "-m", module).stderr
    assert_same_estimates(environment.rows("analyze", environment.sample), sample_rows)
    assert not environment.python.with_name("train").exists()


def test_the_plots_extra_draws_and_reports(from_git, inputs, tmp_path):
    drawn = from_git.cli("analyze", inputs / "a.wav", "--plot", tmp_path / "a.png")
    assert drawn.returncode == 0, drawn.stderr
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    scored = from_git.cli("evaluate", inputs / "ratings.csv", "--report", tmp_path / "page.html")
    assert scored.returncode == 0, scored.stderr
    assert "valence" in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("--help", " ".join(VERBS)),  # This imports every verb.
        ("--version", "version"),
        ("plugins", "silero whisper extra 'opensmile'"),
        ("analyze b.mp3 --format csv", "b.mp3,0,0,"),
        ("analyze bag --format csv", "bag,0,0,"),
        ("analyze mp3-bag --format csv", "mp3-bag,0,0,"),
        ("analyze a.wav c.flac --jobs 2 --format csv", "a.wav,0,0, c.flac,0,0,"),
        ("corpus ratings.csv", "valence"),
        ("evaluate ratings.csv", "valence"),
    ],
)
def test_a_verb_that_needs_no_extra_works(from_wheel, inputs, command, printed):
    result = from_wheel.cli(*command.split())
    assert result.returncode == 0, result.stderr
    assert [word for word in printed.split() if word not in result.stdout] == []


@pytest.mark.parametrize(
    ("command", "extra", "package"),
    [
        ("analyze a.wav --model opensmile", "opensmile", "opensmile~=2.6.0"),
        ("analyze a.wav --plot a.png", "plots", "matplotlib"),
        ("evaluate ratings.csv --report page.html", "plots", "jinja2"),
        ("scorecard .", "train", "pyroomacoustics"),
        ("study 2012 ratings.csv", "train", "python-crfsuite"),
        ("train ratings.csv", "train", "torch"),
        ("train ratings.csv --from default", "train", "onnx"),
    ],
)
def test_a_missing_extra_is_named_with_its_command(from_wheel, inputs, command, extra, package):
    result = from_wheel.cli(*command.split())
    assert result.returncode == 1
    need, _, advice = result.stderr.partition("Install with: ")
    assert f"from the extra '{extra}'" in need
    assert shlex.split(advice)[:4] == [str(from_wheel.python), "-m", "pip", "install"]
    assert package in shlex.split(advice)


def test_the_advised_command_works_as_printed(from_wheel, inputs):
    analyze = ["analyze", "a.wav", "--detector", "webrtc"]
    need, _, advice = from_wheel.cli(*analyze).stderr.partition("Install with: ")
    assert "from the extra 'webrtc'" in need
    succeed("sh", "-c", advice, env=without_ros())
    assert from_wheel.rows(*analyze)


def test_the_monitor_and_the_doctor_say_that_ros_is_missing(from_wheel):
    monitor = from_wheel.cli("monitor")
    assert monitor.returncode == 1
    assert "ROS 2 was not found" in monitor.stderr
    lines = from_wheel.cli("doctor", "--device", "not a microphone").stdout.splitlines()
    verdicts = {tuple(line.split()[:2]) for line in lines}
    assert {("note", "ROS"), ("ok", "model")} <= verdicts


def test_a_python_without_the_libraries_names_them_all(built, tmp_path):
    python = new_python(tmp_path / "venv", "--without-pip")
    variables = without_ros() | {"PYTHONPATH": str(*built.glob("*.whl"))}
    result = run(python, "-m", "affect_sensing", "analyze", "a.wav", env=variables, cwd=tmp_path)
    assert result.returncode == 1
    need, _, advice = result.stderr.partition("Install with: ")
    assert need.startswith("error: affect_sensing needs ")
    assert "click, numpy, onnxruntime" in need
    assert advice.startswith(f"uv pip install --python {python} ")
    assert "click numpy 'onnxruntime>=" in advice
