"""The service ``affect/last_turn``. A call that waits is a coroutine, so it occupies no thread."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from affect_sensing_msgs.srv import GetLastTurn
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from affect_sensing.conversation.interpreter import Interpreter
from affect_sensing.ros import messages, topics
from affect_sensing.ros.nodes.stage_node import AnyNode
from affect_sensing.stream import Cut, Finding, Marker, Summary, Transcript

MAX_WAIT_SECONDS = 60
MAX_WAITING_CALLS = 64
# A caller may have read a transcript this long before the node does.
HEAD_START_SECONDS = 0.05


@dataclass(eq=False)
class _Call:
    is_done: Callable[[], bool]
    deadline: float
    ready: Any


@dataclass(eq=False)
class _Question:
    voice_id: str
    heard: Summary | None = None


class LastTurnService:
    """``interpreter`` gives the node's stage while it is active."""

    def __init__(
        self, node: AnyNode, interpreter: Callable[[], Interpreter | None], *, reads_words: bool
    ) -> None:
        self.waiting: list[_Call] = []
        self.unanswered: list[_Question] = []
        self._has_ended = False
        self._node, self._interpreter, self._reads_words = node, interpreter, reads_words
        group = ReentrantCallbackGroup()
        self._alarm = node.create_guard_condition(self._release, callback_group=group)
        node.create_service(GetLastTurn, topics.LAST_TURN, self._answer, callback_group=group)

    def wake(self) -> None:
        """Have the waiting calls looked at again. Any thread may call this."""
        if self.waiting:
            self._alarm.trigger()

    def follow(self, result: Finding | Marker) -> None:
        """A file's end forgets everybody at once, so the calls under way keep its last turn."""
        self._has_ended |= isinstance(result, Marker) and result.kind is Cut.END
        for question in self.unanswered.copy():
            if isinstance(result, Summary) and question.voice_id in ("", result.voice_id):
                question.heard = result
        self.wake()

    async def _answer(self, request: Any, response: Any) -> Any:
        voice_id = request.voice_id
        self.unanswered.append(question := _Question(voice_id))
        turns = self._open_turns(voice_id)
        deadline = time.monotonic() + min(request.timeout, MAX_WAIT_SECONDS)
        if turns:
            await self._wait(lambda: not turns & self._open_turns(voice_id), deadline)
        if self._reads_words:
            await self._wait_for_words(deadline)
        with self._node.host.pipeline.lock:
            interpreter = self._interpreter()
            summary = interpreter.last_turn(voice_id) if interpreter else None
            if self._has_ended:
                summary = summary or question.heard
            response.turn_open = bool(turns & self._open_turns(voice_id))
        response.found, response.summary = bool(summary), messages.to_summary(summary)
        self.unanswered.remove(question)
        return response

    async def _wait_for_words(self, deadline: float) -> None:
        """Only for those that have been published, as a transcript is what prompts most calls."""
        backlog, is_read = self._node.host.pipeline.backlog, self._node.host.inbox.catch_up()
        while await self._wait(lambda: False, min(time.monotonic() + HEAD_START_SECONDS, deadline)):
            if is_read.is_set() and not backlog.holds(Transcript):
                return

    async def _wait(self, is_done: Callable[[], bool], deadline: float) -> bool:
        """Return whether there was time and room to wait."""
        if not (seconds := deadline - time.monotonic()) > 0:
            return False
        if len(self.waiting) >= MAX_WAITING_CALLS:
            self._node.report(
                f"{MAX_WAITING_CALLS} calls of {topics.LAST_TURN} are waiting, "
                "so more are answered at once"
            )
            return False
        ready = Future(executor=self._node.executor)
        self.waiting.append(_Call(is_done, deadline, ready))
        timer = threading.Timer(seconds, self.wake)
        timer.daemon = True
        timer.start()
        self.wake()  # The turn may have ended meanwhile.
        await ready
        timer.cancel()
        return True

    def _open_turns(self, voice_id: str) -> set[tuple[str, int]]:
        with self._node.host.pipeline.lock:
            interpreter = self._interpreter()
            return interpreter.open_turns(voice_id) if interpreter else set()

    def _release(self) -> None:
        for call in self.waiting.copy():
            if time.monotonic() >= call.deadline or call.is_done():
                self.waiting.remove(call)
                call.ready.set_result(None)
                self._alarm.trigger()  # Older executors resume a coroutine only when they wake.
