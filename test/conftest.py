import itertools
import os

import pytest
import tiny
from helpers import ROOT, SAMPLE, cli, install_copies, json_rows
from hypothesis import settings

from affect_sensing.audio.files import read_mono
from affect_sensing.model.folder import load_model
from affect_sensing.pipeline import Pipeline

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ.pop("ROS_STATIC_PEERS", None)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")
pytest.register_assert_rewrite("graph")

_domains = itertools.count(os.getpid() * 37)


@pytest.fixture(scope="session", autouse=True)
def _private_folders(tmp_path_factory):
    os.environ["ROS_LOG_DIR"] = str(tmp_path_factory.mktemp("ros-log"))


@pytest.fixture(scope="session")
def speech():
    return read_mono(SAMPLE)


@pytest.fixture(scope="session")
def pipeline():
    return Pipeline(load_model("default"))


@pytest.fixture(scope="session")
def sample_rows():
    return json_rows("analyze", SAMPLE)


@pytest.fixture(scope="session")
def tiny_corpus(tmp_path_factory):
    return tiny.write_corpus(tmp_path_factory.mktemp("corpus"))


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, tiny_corpus):
    folder = tmp_path_factory.mktemp("tiny")
    recipe = tiny.write_recipe(folder / "recipe.yaml", tiny_corpus)
    result = cli("train", recipe, "--output", folder / "my modèle", "--cache", folder / "cache")
    assert result.returncode == 0, result.stderr
    return folder / "my modèle"


@pytest.fixture(scope="session")
def outside_plugin(tmp_path_factory):
    """The environment of a user who has installed another package's plugins."""
    return install_copies(tmp_path_factory.mktemp("plugin"), ROOT / "test" / "outside_plugin")


@pytest.fixture(scope="session")
def sentence(speech):
    """2.6 s of speech without a pause, as a whole number of the detector's frames."""
    return speech[250 * 512 : 331 * 512]


@pytest.fixture
def graph(tmp_path):
    pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")
    from graph import Graph

    graph = Graph(1 + next(_domains) % 100, tmp_path)
    yield graph
    graph.close()
