"""Waits until a source's first audio would reach a subscriber."""

import itertools
import math
import threading
import time
from collections.abc import Callable, Sequence

from affect_sensing.ros import topics
from affect_sensing.ros.nodes.stage_node import StageNode

CHAIN = (topics.AUDIO, topics.SPEECH, topics.FEATURES, topics.ESTIMATE)
POLL_SECONDS = 0.05
PATIENCE_SECONDS = 10


def wait_for_graph(
    capture: StageNode, composed_with: Sequence[StageNode], closed: threading.Event, *, live: bool
) -> None:
    """A live source waits a little for the other processes. A recording plays once, so it waits
    for all the nodes however long they take, and then for subscribers."""

    def wait(condition: Callable[[], object], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not condition() and not closed.wait(POLL_SECONDS):
            if time.monotonic() > deadline:
                return False
        return True

    def is_connected() -> bool:
        if composed_with:
            return live or all(node.is_active for node in composed_with)
        return _is_chained(capture)

    if not wait(is_connected, PATIENCE_SECONDS):
        capture.report("the other three nodes are not all connected and active")
    if live:
        return
    wait(is_connected, math.inf)
    # One subscriber says nothing of the others, which DDS can take seconds more to find.
    closed.wait(capture.settings.discovery_wait)
    estimates = capture.resolve_topic_name(topics.ESTIMATE)
    wait(lambda: capture.count_subscribers(estimates), capture.settings.subscriber_timeout)


def _is_chained(capture: StageNode) -> bool:
    """Whether each topic has a node that reads it and publishes the next."""
    if not all(publisher.get_subscription_count() for publisher in capture.stream_publishers):
        return False
    for topic, following in itertools.pairwise(CHAIN):
        readers = capture.get_subscriptions_info_by_topic(capture.resolve_topic_name(topic))
        writers = capture.get_publishers_info_by_topic(capture.resolve_topic_name(following))
        if not {reader.node_name for reader in readers} & {writer.node_name for writer in writers}:
            return False
    return True
