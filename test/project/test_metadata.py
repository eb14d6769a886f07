"""What package.xml, setup.py and requirements/ declare agrees with the code."""

import re
from importlib.metadata import distribution
from xml.etree import ElementTree

import grimp
from helpers import ROOT
from installs import FROM_ROSDEP, listed_in
from packaging.licenses import canonicalize_license_expression

from affect_sensing.training import ADAPTING

MANIFEST = ElementTree.parse(ROOT / "package.xml")
ROS = r"rcl\w+|rosidl\w+|rosbag2_py|ament_\w+|launch(_ros)?|\w+_(msgs|srvs|interfaces)"


def importers(pattern):
    """The modules of ours that import each library whose name matches."""
    graph = grimp.build_graph("affect_sensing", include_external_packages=True, cache_dir=None)
    libraries = (name for name in graph.modules if re.fullmatch(pattern, name))
    return {name: graph.find_modules_that_directly_import(name) for name in libraries}


def parts(modules_by_library):
    return {name.split(".")[1] for name in set().union(*modules_by_library.values())}


def test_package_xml_has_the_ros_packages_that_the_code_imports():
    # ROS4HRI is optional, and its front end brings the messages.
    needed = set(importers(ROS)) - {"hri_msgs"} | {"launch", "launch_ros", "ros2launch"}
    declared = {each.text for each in MANIFEST.iter("exec_depend")}
    assert needed | {*FROM_ROSDEP, "portaudio19-dev"} == declared


def test_ros_and_torch_stay_in_their_folders_under_any_name():
    assert parts(importers(ROS)) == {"ros"}
    assert {"training"} <= parts(importers(r"torch\w*")) <= {"training", "studies"}


def test_the_licence_owns_up_to_the_research_only_model():
    expression = distribution("affect_sensing").metadata["License"]
    licences = canonicalize_license_expression(expression).split(" AND ")
    assert licences == ["Apache-2.0", "MIT", "LicenseRef-research-only"]
    assert [each.text for each in MANIFEST.iter("license")] == licences
    assert "LicenseRef-research-only" in (ROOT / "NOTICE").read_text()


def test_the_scripts_install_only_a_part_of_the_train_extra_for_adapting():
    required = distribution("affect_sensing").requires
    train = {text.partition(";")[0] for text in required if "train" in text.partition(";")[2]}
    assert set(listed_in("adapt.txt")) == set(ADAPTING) <= train - {"torch"}
