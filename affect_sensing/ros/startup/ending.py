"""How a process of nodes ends. It imports nothing slow, so it can catch the earliest signal."""

import queue
import signal
import threading
from collections.abc import Callable


class Ending:
    """Any thread, or Ctrl-C or SIGTERM, can end the process. The first to do so gives the cause."""

    def __init__(self) -> None:
        # A SimpleQueue is the one primitive that is safe to use from a signal handler.
        self._causes: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()
        self.signal = 0
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._on_signal)

    def _on_signal(self, number: int, _frame: object) -> None:
        self.signal = self.signal or number
        self.finish()

    def finish(self, fault: BaseException | None = None) -> None:
        self._causes.put(fault)

    def is_due(self) -> bool:
        return not self._causes.empty()

    def wait(self) -> None:
        """Block until the end, and raise the fault if one caused it."""
        while True:
            # A signal that lands on another thread does not break this wait.
            try:
                fault = self._causes.get(timeout=1)
            except queue.Empty:
                continue
            if fault is not None:
                raise fault
            return

    def start_thread(self, work: Callable[[], None], name: str) -> threading.Thread:
        """Run ``work`` on a thread whose failure ends the process."""

        def guarded() -> None:
            try:
                work()
            except Exception as fault:
                self.finish(fault)

        thread = threading.Thread(target=guarded, name=name, daemon=True)
        thread.start()
        return thread
