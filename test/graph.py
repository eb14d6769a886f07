"""Starts the real nodes in other processes, and listens to them from this one."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
import rclpy
from affect_sensing_msgs.msg import Affect, Turn
from audio_common_msgs.msg import AudioDataStamped, AudioInfo
from diagnostic_msgs.msg import DiagnosticArray
from helpers import silence, wait_until
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile

from affect_sensing.ros import topics
from affect_sensing.ros.messages import to_header
from affect_sensing.ros.startup.arguments import NODES
from affect_sensing.stream import DIMENSIONS, SAMPLE_NS

RUN = [sys.executable, "-m", "affect_sensing.ros.run"]
# Fast DDS logs an error at random when programs compete for shared memory, and with this always.
COMPLAINING = {f"FAST{name}_DEFAULT_PROFILES_FILE": "missing.xml" for name in ("RTPS", "DDS")}


class Graph:
    """A ROS domain of its own on this machine, with a listening node in it."""

    def __init__(self, domain, folder):
        self.folder = folder
        self.environment = {**os.environ, "ROS_DOMAIN_ID": str(domain)}
        self.processes, self._clients = [], {}
        self.context = rclpy.Context()
        self.context.init(args=[], domain_id=domain)
        self.node = rclpy.create_node("listener", context=self.context)
        self._executor = SingleThreadedExecutor(context=self.context)
        self._executor.add_node(self.node)
        self._running = True
        self._thread = threading.Thread(target=self._spin)
        self._thread.start()

    def _spin(self):
        while self._running:
            self._executor.spin_once(0.05)

    def listen(self, kind, topic, quality=None):
        heard = []
        self.node.create_subscription(kind, topic, heard.append, quality or QoSProfile(depth=1000))
        return heard

    def destroy(self, publisher, node=None):
        """Once its messages have arrived, and between two spins, as it could break one."""
        assert publisher.wait_for_all_acked(Duration(seconds=60))
        task = self._executor.create_task((node or self.node).destroy_publisher, publisher)
        wait_until(task.done, "the publisher's end")

    def listen_to_results(self, namespace=""):
        return (
            self.listen(Affect, f"{namespace}/affect/estimate"),
            self.listen(Turn, f"{namespace}/affect/turn"),
        )

    def parameters(self, **nodes):
        """Write a parameter file, and return the launch argument for it."""
        path = self.folder / f"parameters-{len(self.processes)}.yaml"
        sections = {f"/**/{node}": {"ros__parameters": values} for node, values in nodes.items()}
        path.write_text(json.dumps(sections))
        return f"params_file:={path}"

    def start(self, *arguments, command=RUN, environment=None, stdin=None):
        name = self.folder / f"process-{len(self.processes)}"
        out, err = name.with_suffix(".out"), name.with_suffix(".err")
        with out.open("w") as stdout, err.open("w") as stderr:
            process = subprocess.Popen(
                [*command, *map(str, arguments)],
                stdin=stdin,
                text=True,
                stdout=stdout,
                stderr=stderr,
                env=self.environment | (environment or {}),
            )
        process.printed, process.log = out.read_text, err.read_text
        self.processes.append(process)
        return process

    def run(self, *arguments, **options):
        process = self.start(*arguments, **options)
        process.wait(120)
        return process

    def play(self, source, *arguments, environment=None, **nodes):
        """Run the nodes to the end of a recording, with these parameters for each node.

        The source starts once the nodes have found this listener, so call ``listen_to_results``
        first. Only separate processes, which must also find each other, keep the fixed wait.
        """
        given, held = dict(argument.split(":=", 1) for argument in arguments), {"autostart": False}
        if given.get("composed") != "false":
            held["discovery_wait"] = 0.0
        nodes["audio_capture"] = nodes.get("audio_capture", {}) | held
        for node in NODES:  # On a busy machine, a process may fall behind a fast recording.
            nodes[node] = {"max_delay": 600.0} | nodes.get(node, {})
        namespace = f"/{given.get('namespace', '').strip('/')}".rstrip("/")
        capture = f"{namespace}/audio_capture".lstrip("/")
        parameters = self.parameters(**nodes)
        process = self.start(f"source:={source}", *arguments, parameters, environment=environment)
        self._wait_for_match(namespace)
        assert change_state(self, capture, "configure"), process.log()
        assert change_state(self, capture, "activate"), process.log()
        process.wait(120)
        return process

    def wait_for_listening(self, process):
        wait_until(lambda: "Listening" in process.log() or process.poll() is not None, "the start")
        assert process.poll() is None, process.log()

    def wait_until_heard(self, process):
        """Wait until the nodes have found this listener, which a live source does not wait for."""
        self.wait_for_listening(process)
        self._wait_for_match()

    def _wait_for_match(self, namespace=""):
        # The launcher reads the estimates too.
        found = {"active": "True", "estimate_subscribers": "2", "turn_subscribers": "1"}
        health = HealthPage(self)
        for node, condition in (
            ("affect_estimator", lambda s: found.items() <= s.values.items()),
            # These two count where the interpreter has a process of its own.
            ("affect_estimator", lambda s: s.values.get("output_subscribers") != "0"),
            ("affect_interpreter", lambda s: s.values["active"] == "True"),
        ):
            health.wait(node, condition, ever=True)
        # And the other way round, as affect/turn keeps only its last message for a late match.
        turns = f"{namespace}/affect/turn"
        wait_until(lambda: self.node.count_publishers(turns), "the turns' publisher")

    def client(self, kind, service):
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
        assert self._clients[service].wait_for_service(60), service
        return self._clients[service]

    def call(self, kind, service, request):
        """The request may be sent again, as a server loses its replies to an unknown client."""
        client, calls, ask_at = self.client(kind, service), [], 0

        def answered():
            nonlocal ask_at
            if time.monotonic() >= ask_at:
                ask_at = time.monotonic() + 5
                calls.append(client.call_async(request))
            return next((call for call in calls if call.done()), None)

        return wait_until(answered, f"an answer of {service}").result()

    def close(self):
        for process in self.processes:
            process.terminate()
        for process in self.processes:
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
            print(process.log())
        self._running = False
        self._thread.join()
        self._executor.shutdown()
        self.node.destroy_node()
        self.context.try_shutdown()


def assert_complaint_is_only_logged(process):
    """For a process that was started with ``COMPLAINING``."""
    if "fastrtps" in rclpy.get_rmw_implementation_identifier():
        wait_until(lambda: "XMLPARSER" in process.log(), "the middleware's complaint")
    assert "XMLPARSER" not in process.printed()


def seconds(message):
    return message.header.stamp.sec + message.header.stamp.nanosec / 1e9


def in_real_time(chunks, seconds):
    """Yield each when it is due. After a delay it catches up, or that would pass for lost audio."""
    began = time.monotonic()
    for count, chunk in enumerate(chunks, 1):
        time.sleep(max(began + count * seconds - time.monotonic(), 0))
        yield chunk


def assert_equal_to_analyze(heard, rows, tolerance=1e-4, stamped=True):
    wait_until(lambda: len(heard) >= len(rows), f"{len(rows)} estimates", 60)
    assert len(heard) == len(rows) > 0
    origin = seconds(heard[0]) - rows[0]["end"]
    for message, row in zip(heard, rows, strict=True):
        place = (message.turn_id, message.segment_index, message.end_of_turn)
        assert place == (row["turn_id"], row["segment_index"], row["end_of_turn"])
        assert not stamped or seconds(message) - origin == pytest.approx(row["end"], abs=1e-3)
        assert message.duration == pytest.approx(row["end"] - row["start"], abs=1e-3)
        for name in DIMENSIONS:
            dimension = getattr(message, name)
            said = (dimension.value, dimension.spread, dimension.confidence)
            expected = [row[name + suffix] for suffix in ("", "_spread", "_confidence")]
            expected = [float("nan") if number is None else number for number in expected]
            assert said == pytest.approx(expected, abs=tolerance, nan_ok=True)


class Feed:
    """Publishes 16 kHz floats as a stamped audio_common driver would, with stamps of its own."""

    def __init__(self, graph):
        self.stamp_ns = 1000 * 10**9
        self.audio = graph.node.create_publisher(
            AudioDataStamped, "/audio/audio_stamped", topics.STREAM
        )
        self.info = graph.node.create_publisher(AudioInfo, "/audio/audio_info", topics.LATCHED)
        self.announce()

    def announce(self, **changes):
        fields = {
            "channels": 1,
            "sample_rate": 16_000,
            "sample_format": "F32LE",
            "coding_format": "wave",
        }
        self.info.publish(AudioInfo(**fields | changes))

    def wait(self):
        wait_until(
            lambda: self.audio.get_subscription_count() and self.info.get_subscription_count(),
            "the subscriptions",
        )
        time.sleep(1.2)  # The node asks for the latched format on its next round of chores.

    def send(self, data, stamp_ns):
        message = AudioDataStamped(header=to_header(stamp_ns))
        message.audio.data.frombytes(data)
        self.audio.publish(message)

    def send_all(self, data, stamp_ns, bytes_a_second):
        """In tenths of a second, as DDS is slow to resend the lost parts of a large message."""
        size = bytes_a_second // 10
        for count, first in enumerate(range(0, len(data), size)):
            self.send(data[first : first + size], stamp_ns + count * 10**8)
            time.sleep(0.01)

    def play(self, samples, speed=8, jitter=0.0):
        for count, first in enumerate(range(0, len(samples), 1600)):
            chunk = samples[first : first + 1600]
            self.send(chunk.tobytes(), self.stamp_ns + round(jitter * 1e9) * (count % 2))
            self.stamp_ns += len(chunk) * SAMPLE_NS
            time.sleep(0.1 / speed)

    @contextmanager
    def holding(self):
        """Send a sample now and then, as a second without any ends the open turn."""
        done = threading.Event()

        def trickle():
            while not done.is_set():
                self.play(silence(1 / 16_000), speed=2)

        thread = threading.Thread(target=trickle)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()


class Robot:
    """The nodes on a topic source, with a driver, and everything that they publish."""

    def __init__(self, graph, *arguments, **options):
        self.graph = graph
        self.heard, self.turns = graph.listen_to_results()
        self.health = HealthPage(graph)
        self.feed = Feed(graph)
        self.process = graph.start("source:=topic", *arguments, **options)
        graph.wait_until_heard(self.process)
        self.feed.wait()

    def publisher(self, kind, topic, quality=10):
        publisher = self.graph.node.create_publisher(kind, topic, quality)
        wait_until(publisher.get_subscription_count, f"a subscriber to {topic}")
        time.sleep(1)
        return publisher

    def wait_for_turns(self, count):
        """Wait until so many turns have ended, and check that none is left open."""
        wait_until(lambda: sum(not t.speaking for t in self.turns) >= count, f"{count} turns")
        time.sleep(0.5)
        assert [turn.speaking for turn in self.turns] == [True, False] * count
        return self.turns[1::2]

    def values(self, turn_id):
        return [
            [getattr(m, name).value for name in DIMENSIONS]
            for m in self.heard
            if m.turn_id == turn_id
        ]


class HealthPage:
    def __init__(self, graph):
        self._arrays = graph.listen(DiagnosticArray, "/diagnostics")

    def wait(self, node, condition, seconds=60, *, ever=False):
        """The first status that meets the condition: from now on, or ``ever``."""
        seen = 0 if ever else len(self._arrays)

        def find():
            statuses = (
                SimpleNamespace(
                    level=s.level[0], message=s.message, values={v.key: v.value for v in s.values}
                )
                for array in self._arrays[seen:]
                for s in array.status
                if s.name.endswith(node)
            )
            return next(filter(condition, statuses), None)

        return wait_until(find, f"a status of {node}", seconds)


def node_processes(launcher):
    """The id of each process that a launcher started, by its executable."""
    children = " ".join(
        p.read_text() for p in Path(f"/proc/{launcher.pid}/task").glob("*/children")
    )
    return {
        Path(f"/proc/{pid}/cmdline").read_text().split("\0")[3]: int(pid)
        for pid in children.split()
    }


def change_state(graph, node, transition):
    """A transition must be asked for only once, so an impossible one first tests the way back."""
    service = f"/{node}/change_state"
    graph.call(ChangeState, service, ChangeState.Request(transition=Transition(id=255)))
    wanted = Transition(id=getattr(Transition, f"TRANSITION_{transition.upper()}"))
    call = graph.client(ChangeState, service).call_async(ChangeState.Request(transition=wanted))
    wait_until(call.done, f"{node}'s answer")
    return call.result().success
