"""The contracts in pyproject.toml catch what they are meant to. scripts/test runs them."""

import shutil
import sys
from pathlib import Path

import pytest
from helpers import ROOT
from installs import run


@pytest.mark.parametrize(
    ("module", "line", "contract"),
    [
        ("pipeline", "from . import training", "Imports point down these layers"),
        ("ros/main", "from ..corpora import clips", "Imports point down these layers"),
        ("errors", "from .support import registry", "No parts import each other in a ring"),
        ("__init__", "from .training import recipe", "neither the commands nor training"),
        ("analysis/analyzer", "from ..corpora import clips", "only the tables of corpora"),
        ("training/recipe", "import affect_sensing.ros.main", "Only cli uses ros"),
        ("cli/verbs", "from rclpy.node import Node", "Only ros imports rclpy and messages"),
        ("model/lstm", "import safetensors.torch", "Only training and studies import torch"),
    ],
)
def test_a_late_import_in_the_wrong_direction_is_found(tmp_path, module, line, contract):
    package = tmp_path / "affect_sensing"
    shutil.copytree(ROOT / package.name, package, ignore=shutil.ignore_patterns("models", "*.pyc"))
    with (package / f"{module}.py").open("a") as file:
        file.write(f"def late():\n    {line}\n")
    linter = Path(sys.executable).with_name("lint-imports")
    result = run(linter, "--no-cache", "--config", ROOT / "pyproject.toml", cwd=tmp_path)
    assert result.returncode == 1
    assert f"{contract} BROKEN" in result.stdout
