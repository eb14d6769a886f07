import os

import pytest
import tiny
import word_list
from helpers import ROOT, SAMPLE, cli, install_copies, json_rows, needs_data
from hypothesis import settings
from isolation import replace_ros_settings, reserved_domain

from affect_sensing.audio.files import read_mono
from affect_sensing.model.folder import load_model
from affect_sensing.pipeline import Pipeline
from affect_sensing.support import registry

# A test that uses one of these or the public corpora is slow, unless it is marked quick.
SLOW_FIXTURES = {"graph"}

replace_ros_settings(os.environ)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")
pytest.register_assert_rewrite("graph")


def pytest_addoption(parser):
    about = "leave out the slow tests, unless a path, -k or -m chooses the tests"
    parser.addoption("--quick", action="store_true", help=about)


@pytest.hookimpl(tryfirst=True)  # Before -m and xdist read the marks.
def pytest_collection_modifyitems(config, items):
    for item in items:
        uses_corpora = needs_data.mark in item.iter_markers("skipif")
        is_slow = uses_corpora or SLOW_FIXTURES.intersection(item.fixturenames)
        if is_slow and not item.get_closest_marker("quick"):
            item.add_marker("slow")
    has_paths = config.args_source is config.ArgsSource.ARGS
    if config.option.quick and not (has_paths or config.option.keyword or config.option.markexpr):
        config.option.markexpr = "not slow"


@pytest.fixture(scope="session", autouse=True)
def _private_ros(tmp_path_factory):
    os.environ["ROS_LOG_DIR"] = str(tmp_path_factory.mktemp("ros-log"))
    with reserved_domain() as domain:
        os.environ["ROS_DOMAIN_ID"] = str(domain)
        yield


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
    with tiny.in_one_process():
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
def graph(tmp_path, monkeypatch):
    pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")
    from graph import Graph

    with reserved_domain() as domain:
        monkeypatch.setenv("ROS_DOMAIN_ID", str(domain))
        graph = Graph(domain, tmp_path)
        yield graph
        graph.close()


@pytest.fixture
def text_plugin(tmp_path, monkeypatch):
    """Installs the text model word_list here, and returns the variables that do so elsewhere."""
    site = word_list.install(tmp_path / "site")
    monkeypatch.syspath_prepend(site)
    caches = registry._scan, registry._registered
    for cache in caches:
        cache.cache_clear()
    yield {"PYTHONPATH": f"{site}:{ROOT / 'test'}:{os.environ.get('PYTHONPATH', '')}"}
    for cache in caches:
        cache.cache_clear()
