"""Keeps a source running."""

import threading
from collections.abc import Callable
from functools import partial

from affect_sensing.audio.source import Block, Source
from affect_sensing.errors import AffectError
from affect_sensing.live.backlog import Backlog
from affect_sensing.live.intake import Intake
from affect_sensing.stream import Cut, Marker
from affect_sensing.support.registry import describe_fault

RETRY_SECONDS = 1.0


class Supervisor:
    """Runs a source until it ends or is closed. A live one that fails is made anew."""

    def __init__(
        self, name: str, create: Callable[[], Source], intake: Intake, backlog: Backlog
    ) -> None:
        self.fault = ""
        self.source: Source | None = None
        self.closed = threading.Event()
        self._name, self._create, self._intake, self._backlog = name, create, intake, backlog

    def open(self) -> Source:
        """Create the source if need be, and let any fault through."""
        self.source = self.source or self._create()
        return self.source

    def run(self, before_first: Callable[[Source], None], report: Callable[[str], None]) -> None:
        prepared = False
        while not self.closed.is_set():
            try:
                source = self.open()
                if not prepared:
                    before_first(source)
                    prepared = True
                if not self.closed.is_set():
                    source.run(partial(self._deliver, source))
                self._deliver(source, Marker(Cut.END))
                return
            except Exception as error:  # A plugin can raise anything.
                if self.closed.is_set():
                    return
                fault = describe_fault("source", self._name, error)
                if self.source and not self.source.live:
                    raise AffectError(fault) from error
                if fault != self.fault:
                    report(fault)
                self.fault = fault
                self._intake.deliver(Marker(Cut.BREAK_ALL))
            finally:
                self._release()
            self.closed.wait(RETRY_SECONDS)

    def close(self) -> None:
        self.closed.set()
        self._release()

    def _release(self) -> None:
        source, self.source = self.source, None
        if source:
            try:
                source.close()
            except Exception as error:
                self.fault = describe_fault("source", self._name, error)

    def _deliver(self, source: Source, piece: Block | Marker) -> float:
        if not source.live:
            self._backlog.wait_until_empty()
        if self.closed.is_set():
            return 0.0
        self.fault = ""
        return self._intake.deliver(piece, live=source.live)
