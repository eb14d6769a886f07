"""Copies of the checkout, and new Python environments to install them in."""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

from helpers import ROOT
from packaging.requirements import Requirement

# The keys in package.xml that install a Python library, and that library's name for pip.
FROM_ROSDEP = {"python3-numpy": "numpy", "python3-soundfile": "soundfile", "python3-yaml": "PyYAML"}
LEFT_BY_TOOLS = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info")
LEFT_BY_BUILDS = {"build", "dist", "install", "log"}


def copy_checkout(folder):
    def ignore(parent, names):
        return LEFT_BY_TOOLS(parent, names) | (LEFT_BY_BUILDS if Path(parent) == ROOT else set())

    return shutil.copytree(ROOT, folder, symlinks=True, ignore=ignore)


def run(*words, **options):
    options.setdefault("timeout", 900)
    words = list(map(str, words))
    return subprocess.run(words, capture_output=True, text=True, check=False, **options)


def succeed(*words, **options):
    result = run(*words, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def without_ros():
    """The variables of a shell that has entered neither ROS nor this project's environment."""
    ours = ("AMENT_", "CMAKE_PREFIX", "LD_LIBRARY", "PYTHON", "ROS_", "_ROS_", "VIRTUAL_ENV")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)}


def new_python(folder, *options):
    succeed(sys.executable, "-m", "venv", *options, folder, env=without_ros())
    return folder / "bin" / "python"


def listed_in(name):
    lines = (ROOT / "requirements" / name).read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def lend(python, requirements):
    """Link these packages of ours, and what they depend on, into another environment."""
    ours = Path(sysconfig.get_path("purelib"))
    theirs = python.parents[1] / ours.relative_to(sys.prefix)
    wanted = [Requirement(text) for text in requirements]
    for requirement in wanted:
        package = distribution(requirement.name)
        for top in {file.parts[0] for file in package.files or []} - {"..", "__pycache__"}:
            if (ours / top).exists() and not (theirs / top).exists():
                (theirs / top).symlink_to(ours / top)
        for needed in map(Requirement, package.requires or []):
            extras = [{"extra": extra} for extra in ("", *requirement.extras)]
            applies = not needed.marker or any(map(needed.marker.evaluate, extras))
            if applies and needed not in wanted:
                wanted.append(needed)
