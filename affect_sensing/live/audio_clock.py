"""The present time on the audio's clock, which need not be the robot's."""

from collections.abc import Callable

from affect_sensing.stream import SECOND_NS, Estimate, Piece, Result, TurnEnd, to_ns

# A result that seems later than the promptest one by more than this shows that a clock has jumped.
JUMP_NS = SECOND_NS
# The most by which the two clocks are taken to drift apart.
DRIFT = 0.005


class AudioClock:
    """Follows the stamps of a process's input. ``robot_ns`` reads the robot's clock."""

    def __init__(self, robot_ns: Callable[[], int]) -> None:
        self.robot_ns = robot_ns
        self.offset_ns: int | None = None
        """From the robot's clock to the audio's, once any audio has come."""
        self._set_ns = 0

    @property
    def now_ns(self) -> int | None:
        return None if self.offset_ns is None else self.robot_ns() + self.offset_ns

    def follow(self, piece: Piece) -> None:
        if (stamp_ns := getattr(getattr(piece, "segment", piece), "stamp_ns", None)) is None:
            return
        robot_ns = self.robot_ns()
        if hasattr(piece, "samples"):
            stamp_ns += to_ns(getattr(piece, "duration", 0))
        offset_ns = stamp_ns - robot_ns
        # Results come some time after their stamps, so the promptest says most.
        if self.offset_ns is not None and isinstance(piece, Result):
            known_ns = self.offset_ns - round(DRIFT * abs(robot_ns - self._set_ns))
            if offset_ns < known_ns and (offset_ns > known_ns - JUMP_NS or _ends_turn(piece)):
                return
        self.offset_ns, self._set_ns = offset_ns, robot_ns


def _ends_turn(result: Result) -> bool:
    """Then it comes only after a silence, of any length."""
    is_last = isinstance(result, Estimate) and result.segment.end_of_turn
    return is_last or isinstance(result, TurnEnd)
