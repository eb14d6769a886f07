"""The PlotJuggler layout stays true to the messages, and has the shape that PlotJuggler reads."""

from operator import attrgetter
from xml.etree import ElementTree

import pytest
from helpers import ROOT

from affect_sensing.model.folder import load_model, shipped_models
from affect_sensing.stream import DIMENSIONS

LAYOUT = ElementTree.parse(ROOT / "config" / "plotjuggler.xml").getroot()
TOPIC = LAYOUT.find("Plugins/plugin/selected_topics").get("value")
PLOTS = {area.find("plot/curve").get("name"): area for area in LAYOUT.iter("DockArea")}


def test_every_curve_is_a_number_in_the_estimates():
    pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")
    from affect_sensing_msgs.msg import Affect

    from affect_sensing.ros import topics

    assert f"/{topics.ESTIMATE}" == TOPIC
    for name in PLOTS:
        field = name.removeprefix(f"{TOPIC}/").replace("/", ".")
        assert isinstance(attrgetter(field)(Affect()), float)


@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_each_value_and_confidence_has_a_plot_of_its_whole_range(dimension):
    for field, lowest in (("value", "-1"), ("confidence", "0")):
        area = PLOTS[f"{TOPIC}/{dimension}/{field}"]
        assert dimension in area.get("name")
        assert area.find("plot/limitY").attrib == {"min": lowest, "max": "1"}


@pytest.mark.parametrize("model", sorted(shipped_models()))
def test_the_titles_mark_what_the_shipped_models_derive(model):
    for name, dimension in load_model(model).card.dimensions.items():
        assert PLOTS[f"{TOPIC}/{name}/value"].get("name") == name + "*" * dimension.derived


def test_the_counts_that_plotjuggler_indexes_by_are_right():
    assert LAYOUT.find("tabbed_widget[@name='Main Window']/Tab/Container/DockSplitter") is not None
    for splitter in LAYOUT.iter("DockSplitter"):
        sizes = [float(size) for size in splitter.get("sizes").split(";")]
        assert int(splitter.get("count")) == len(sizes) == len(splitter)
        assert sum(sizes) == pytest.approx(1)
