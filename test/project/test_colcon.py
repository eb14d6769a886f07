"""A workspace built as on a robot, with no Python package but those that a robot is told to get."""

import importlib.util
import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from helpers import ROOT
from installs import FROM_ROSDEP, copy_checkout, lend, listed_in, new_python, run, succeed

from affect_sensing.ros.startup.arguments import COMPOSED, NODES
from affect_sensing.ros.startup.restarts import REFUSED

pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")
pytest.importorskip("colcon_ros", reason="colcon is absent: use scripts/test")

from graph import assert_equal_to_analyze

SEARCH_PATHS = ("AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH", "LD_LIBRARY_PATH", "PYTHONPATH")

pytestmark = pytest.mark.slow
needs_launch = pytest.mark.skipif(
    not (importlib.util.find_spec("ros2launch") and shutil.which("ros2")),
    reason="ROS's launch is absent, as the wheels have none: source a ROS 2 installation",
)


@dataclass(frozen=True)
class Install:
    folder: Path
    python: Path

    @property
    def share(self):
        return self.folder / "affect_sensing" / "share" / "affect_sensing"

    def sourced(self, *words):
        """The command in a shell that has sourced the install and stands outside the checkout."""
        script = 'cd "$0/.." && source "$0/setup.bash" && exec "$@"'
        return ["bash", "-c", script, *map(str, (self.folder, *words))]

    def executable(self, name):
        return self.sourced(self.folder / "affect_sensing" / "lib" / "affect_sensing" / name)


def underlay():
    """ROS as it is here, without this checkout and its messages."""
    ours = {"affect_sensing", "affect_sensing_msgs"}

    def is_ours(path):
        return any(p.name in ours and p.parent.name == "install" for p in (path, *path.parents))

    paths = {name: os.environ.get(name, "").split(os.pathsep) for name in SEARCH_PATHS}
    return {
        name: os.pathsep.join(entry for entry in entries if entry and not is_ours(Path(entry)))
        for name, entries in paths.items()
    }


def robot_python(folder):
    has_wheels = Path(importlib.util.find_spec("rclpy").origin).is_relative_to(sys.prefix)
    python = new_python(folder, "--without-pip", *[] if has_wheels else ["--system-site-packages"])
    ros = listed_in(f"{os.environ['ROS_DISTRO']}.txt") if has_wheels else []
    colcon = [name for name in listed_in("dev.txt") if name.startswith("colcon")]
    lend(python, ["pip", *ros, *colcon, *FROM_ROSDEP.values(), *listed_in("robot.txt")])
    return python


@pytest.fixture(scope="module", params=[[], ["--symlink-install"]], ids=["copied", "linked"])
def install(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("robot")
    python, workspace = robot_python(folder / "venv"), folder / "workspace"
    source = copy_checkout(workspace / "src" / "affect_sensing")
    build = [python, "-m", "colcon", "build", *request.param]
    paths = ["--base-paths", source, source / "affect_sensing_msgs"]
    # The wheels lack the linters that ament would look for.
    options = ["--cmake-args", "-DBUILD_TESTING=OFF"]
    succeed(*build, *paths, *options, cwd=workspace, env=os.environ | underlay())
    if not request.param:
        shutil.rmtree(workspace / "src")
        shutil.rmtree(workspace / "build")
    return Install(workspace / "install", python)


def start(graph, command, *arguments):
    return graph.start(*arguments, command=command, environment=underlay())


def quickly(graph):
    return graph.parameters(audio_capture={"source_options": {"speed": 4}})


def test_the_install_is_a_whole_ros_package(install):
    code = (
        "import json, affect_sensing, affect_sensing_msgs, ament_index_python as index;"
        "share = index.get_package_share_directory('affect_sensing');"
        "print(json.dumps([share, affect_sensing.__file__, affect_sensing_msgs.__file__]))"
    )
    places = succeed(*install.sourced(install.python, "-c", code), env=os.environ | underlay())
    assert all(Path(place).is_relative_to(install.folder.parent) for place in json.loads(places))
    shared = [ROOT / name for name in ("LICENSE", "NOTICE", "package.xml")]
    shared += [
        file for name in ("config", "launch", "samples") for file in ROOT.glob(f"{name}/*.*")
    ]
    assert [file for file in shared if not (install.share / file.relative_to(ROOT)).exists()] == []


@pytest.mark.parametrize("executables", [[COMPOSED], NODES], ids=["composed", "apart"])
def test_the_nodes_run_from_the_install(install, graph, sample_rows, executables):
    heard, _ = graph.listen_to_results()
    source = f"--set=source={install.share / 'samples' / 'conversation.flac'}"
    options = [source, "--ros-args", "--params-file", quickly(graph).partition(":=")[2]]
    nodes = [start(graph, install.executable(name), *options) for name in executables]
    assert [node.wait(120) for node in nodes] == [0] * len(nodes)
    assert_equal_to_analyze(heard, sample_rows)


@needs_launch
@pytest.mark.parametrize("composed", ["true", "false"])
def test_the_launch_file_runs_from_the_install(install, graph, sample_rows, composed):
    heard, _ = graph.listen_to_results()
    command = install.sourced("ros2", "launch", "affect_sensing", "affect.launch.py")
    sample = install.share / "samples" / "conversation.flac"
    launch = start(graph, command, f"source:={sample}", f"composed:={composed}", quickly(graph))
    assert launch.wait(120) == 0, launch.printed()
    assert_equal_to_analyze(heard, sample_rows)


def test_the_launch_file_needs_none_of_the_nodes_libraries(install):
    """The ros2 command runs on the system's Python, and not on the nodes'."""
    lines = (install.share / "launch" / "affect.launch.py").read_text().splitlines()
    imports = [line for line in lines if line.startswith("from affect_sensing")]
    assert imports
    command = install.sourced(install.python, "-S", "-c", "\n".join(imports))
    succeed(*command, env=os.environ | underlay())


def test_the_commands_run_from_the_install(install, sample_rows):
    options = {"env": os.environ | underlay()}
    sample = install.share / "samples" / "conversation.flac"
    analyze = [install.python, "-m", "affect_sensing", "analyze", sample, "--format", "jsonl"]
    assert len(succeed(*install.sourced(*analyze), **options).splitlines()) == len(sample_rows)
    monitor = succeed(*install.executable("affect-sensing"), "monitor", "--help", **options)
    assert "--namespace" in monitor
    train = run(*install.executable("train"), ROOT / "recipes" / "default.yaml", **options)
    assert train.returncode == 1
    assert f"Install with: {install.python} -m pip install torch" in train.stderr


def test_a_node_names_a_missing_library_and_is_not_restarted(install, graph):
    library = next(install.python.parents[1].glob("lib/*/site-packages/soxr"), None)
    if library is None:
        pytest.skip("soxr belongs to the system here")
    hidden = library.rename(library.with_name("hidden"))
    try:
        node = graph.run(command=install.executable(COMPOSED), environment=underlay())
    finally:
        hidden.rename(library)
    assert node.returncode == REFUSED
    assert f"needs soxr. Install with: {install.python} -m pip install soxr" in node.log()
    assert "Traceback" not in node.log()
