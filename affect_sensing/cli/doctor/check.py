"""A check, its results, and how it is run.

Each runs in a process of its own, as a dead device or a broken library can hang or crash.
"""

import importlib
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from affect_sensing.errors import AffectError
from affect_sensing.support.packages import import_advice

OK, NOTE, FAIL = "ok", "note", "FAIL"
# A check's timeout starts after its imports, which can take this long on a small, busy machine.
IMPORT_SECONDS = 60
MARK = "result: "


@dataclass(frozen=True)
class DoctorOptions:
    """The command's options, which every check is given."""

    device: str = ""
    channel: str = "auto"
    seconds: int = 5
    model: str = "default"


@dataclass(frozen=True)
class CheckResult:
    """One entry of the doctor's output."""

    verdict: str
    """OK, FAIL, or NOTE for something optional or something that the check could not decide."""
    subject: str
    text: str
    remedy: str = ""
    items: Sequence[str] = ()
    """Shown a line each, under the text."""


@dataclass(frozen=True)
class Check:
    subject: str
    function: str
    """``module.function`` in this folder. It takes the options and yields results."""
    timeout: float
    """Seconds."""
    remedy: str
    """What to try if it hangs or crashes."""

    def run(self, options: DoctorOptions) -> list[CheckResult]:
        """Return the check's results, with a failure at their end if it hung or crashed."""
        task = [asdict(self), asdict(options), str(Path.cwd())]
        child = subprocess.Popen(
            [sys.executable, "-m", __name__, json.dumps(task)],
            cwd=Path(__file__).parents[3],  # So that it imports this package, and no stray file.
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        try:
            lines = child.communicate(timeout=IMPORT_SECONDS + self.timeout)[0].splitlines()
        except subprocess.TimeoutExpired:
            lines = []
        finally:
            child.kill()  # With no wait, as a process that is stuck in a driver may never end.
        marked = [line.removeprefix(MARK) for line in lines if line.startswith(MARK)]
        results = [CheckResult(**json.loads(fields)) for fields in marked]
        last_words = next((line for line in reversed(lines) if line and MARK not in line), "")
        if child.returncode in (None, -signal.SIGALRM):
            fault = f"No answer in {self.timeout:g} s."
        elif child.returncode < 0:
            fault = f"The check crashed: {signal.strsignal(-child.returncode)}. {last_words}"
        elif child.returncode:
            fault = f"The check failed: {last_words}"
        else:
            return results
        return [*results, CheckResult(FAIL, self.subject, fault, self.remedy)]

    def run_in_child(self, options: DoctorOptions) -> Iterator[CheckResult]:
        module, _, function = self.function.partition(".")
        try:
            loaded = importlib.import_module(f"affect_sensing.cli.doctor.{module}")
            signal.setitimer(signal.ITIMER_REAL, self.timeout)  # It ends even a stuck call.
            yield from getattr(loaded, function)(options)
        except ImportError as error:
            yield CheckResult(FAIL, self.subject, *import_advice(error))
        except AffectError as error:
            yield CheckResult(FAIL, self.subject, str(error))


if __name__ == "__main__":
    check_fields, option_fields, folder = json.loads(sys.argv[1])
    os.chdir(folder)
    for found in Check(**check_fields).run_in_child(DoctorOptions(**option_fields)):
        print(f"\n{MARK}{json.dumps(asdict(found))}", flush=True)
    os._exit(0)  # PortAudio can hang in Python's shutdown.
