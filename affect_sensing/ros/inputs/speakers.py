"""Reads who has been talking since when."""

from affect_sensing_msgs import msg

from affect_sensing.ros import topics
from affect_sensing.ros.inputs.rcl import Receipt
from affect_sensing.ros.inputs.subscription import MatchingSubscription
from affect_sensing.ros.messages import from_speaker
from affect_sensing.ros.nodes.stage_node import AnyNode
from affect_sensing.turns.speaker_ids import MAX_IDS


def follow_speakers(node: AnyNode) -> None:
    """Queue each id for all the stages of the node's process."""

    def hear(receipt: Receipt) -> None:
        node.host.pipeline.backlog.put(from_speaker(receipt.decode()))

    MatchingSubscription(node, topics.SPEAKER, [msg.Speaker], hear, depth=MAX_IDS)
