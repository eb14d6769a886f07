"""The monitor in a terminal, watching the real nodes."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time

import numpy as np
import pyte
import pytest
from helpers import COMMAND, silence, wait_until
from scenes import ALWAYS_UPSET

pytest.importorskip("rclpy", reason="ROS 2 is absent: use scripts/test")

from graph import COMPLAINING, Feed, assert_complaint_is_only_logged, node_processes
from std_msgs.msg import Bool, String

from affect_sensing.cli.monitor.state import STALE_SECONDS
from affect_sensing.ros import topics

MONITOR = [*COMMAND, "monitor"]
# These would override what a terminal says about itself.
OVERRIDES = ("COLUMNS", "LINES", "NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE")


class Terminal:
    def __init__(self, graph, *arguments, **environment):
        self.screen, self.received = pyte.Screen(80, 24), b""
        self._stream = pyte.ByteStream(self.screen)
        self._ours, theirs = pty.openpty()
        self.resize(80, 24)
        inherited = {k: v for k, v in graph.environment.items() if k not in OVERRIDES}
        # Standard error stays apart, as the middleware may log there at any time, in colour.
        self.process = subprocess.Popen(
            [*MONITOR, *arguments],
            stdin=theirs,
            stdout=theirs,
            env=inherited | {"TERM": "xterm", "LC_ALL": "C.UTF-8"} | environment,
        )
        self._theirs = theirs  # Kept open, so that reading does not fail once the monitor ends.
        graph.processes.append(self.process)
        self.process.log = lambda: "\n".join(self.screen.display)

    def resize(self, columns, lines):
        self.screen.resize(lines, columns)
        fcntl.ioctl(self._ours, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    def text(self):
        while select.select([self._ours], [], [], 0)[0]:
            self.received += (data := os.read(self._ours, 65_536))
            self._stream.feed(data)
        return "\n".join(self.screen.display)

    def wait(self, pattern, meanwhile=lambda: None):
        return wait_until(lambda: meanwhile() or re.search(pattern, self.text()), pattern, 60)

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        wait_until(lambda: self.text() and self.process.poll() is not None, "the end")
        self.text()
        os.close(self._ours)
        os.close(self._theirs)
        return self.process.returncode


def test_the_monitor_follows_the_nodes_from_before_their_start_to_their_death(graph, sentence):
    terminal, feed = Terminal(graph), Feed(graph)
    log = graph.start(command=MONITOR, environment=COMPLAINING)
    terminal.wait(f"No nodes were found on ROS domain {graph.environment['ROS_DOMAIN_ID']}")
    nodes = graph.start("source:=topic", graph.parameters(affect_interpreter=ALWAYS_UPSET))
    terminal.wait("No audio is arriving.*\nCheck that your driver")
    terminal.wait("muted or dead", lambda: feed.play(silence(0.5)))
    hiss = np.random.default_rng(0).normal(0, 0.01, 8000).astype(np.float32)
    terminal.wait("(?s)-40 dBFS.*Nobody is talking", lambda: feed.play(hiss))

    graph.node.create_publisher(String, topics.VOICE_ID, topics.LATCHED).publish(String(data="Zoë"))
    # For long enough to start the mood, whenever the id arrives.
    terminal.wait(r"of Zoë: speaking, ([4-9]|\d\d+) s so far", lambda: feed.play(sentence, speed=3))
    terminal.wait(r"power\* +[─░┼]*█[─░┼]* [+-]\d\.\d\d +±0\.\d\d +\d+%")
    terminal.wait("of Zoë: ended", lambda: feed.play(hiss))
    wait_until(lambda: re.search(r"turn \d+ of Zoë .* s  activation [+-]", log.printed()), "a line")
    terminal.wait(r"\nZoë +\d+: [a-z]+( \d+%)? +.*upset for \d+ s")
    wait_until(lambda: re.search(r"summary of turn \d+ of Zoë: ", log.printed()), "a summary")
    wait_until(lambda: "mood of Zoë: upset starts" in log.printed(), "the mood")
    assert "\x1b" not in log.printed()
    assert_complaint_is_only_logged(log)

    # A monitor that was held up, as by Ctrl-S, has not seen the nodes die.
    terminal.process.send_signal(signal.SIGSTOP)
    time.sleep(STALE_SECONDS + 1)
    terminal.process.send_signal(signal.SIGCONT)
    terminal.wait("of Zoë: speaking", lambda: feed.play(sentence, speed=3))
    terminal.wait(r"\nZoë .*upset for")

    terminal.resize(40, 10)
    terminal.wait(r"\nvalence +[─░┼█]{7} [+-]\d\.\d\d +±0\.\d\d +\d+%")
    terminal.resize(80, 24)
    graph.node.create_publisher(Bool, topics.ROBOT_SPEAKING, topics.LATCHED).publish(
        Bool(data=True)
    )
    terminal.wait("The robot is speaking")

    (child,) = node_processes(nodes).values()
    nodes.kill()
    os.kill(child, signal.SIGKILL)
    terminal.wait("The nodes have stopped or died")
    assert terminal.interrupt() == 130
    assert terminal.received.endswith(b"\x1b[?25h\x1b[?1049l")  # The cursor, and the old screen.


def test_ctrl_c_during_a_destructor_still_stops_the_monitor(graph):
    program = """
import signal
from affect_sensing.cli import main
from affect_sensing.cli.monitor.state import MonitorState

class Garbage:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

MonitorState.advance = lambda *_: bool(Garbage())
main(["monitor"])
"""
    monitor = graph.start(program, command=[sys.executable, "-c"])
    assert monitor.wait(30) == 130
    assert [line for line in monitor.log().splitlines() if "RTPS_TRANSPORT_SHM" not in line] == []


def test_idle_nodes_in_a_namespace_on_a_plain_terminal(graph):
    graph.start("source:=topic", "namespace:=robot/head", "autostart:=false")
    lost = graph.start(command=MONITOR)
    terminal = Terminal(graph, "--namespace", "robot/head", LC_ALL="C", NO_COLOR="1")
    terminal.wait("(?s)Inactive: all the nodes.*lifecycle set /robot/head/audio_capture activate")
    assert terminal.interrupt() == 130
    assert terminal.received.isascii()
    assert b"?-" not in terminal.received
    assert not re.search(rb"\x1b\[(\d+;)*3\d", terminal.received)
    wait_until(lambda: "--namespace /robot/head" in lost.printed(), "the hint")
