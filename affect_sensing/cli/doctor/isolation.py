"""Runs a check in a process of its own, as a dead device or a broken library can hang or crash."""

import importlib
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from affect_sensing.cli.doctor.finding import FAIL, Finding, Request
from affect_sensing.errors import AffectError
from affect_sensing.support.packages import explain_import

# A check's patience starts after its imports, which can take this long on a small, busy machine.
IMPORT_SECONDS = 60
MARK = "finding: "


@dataclass(frozen=True)
class Check:
    subject: str
    function: str
    """``module.function`` in this package. It takes a request and yields findings."""
    patience: float
    remedy: str
    """What to try if it hangs or crashes."""


def run(check: Check, request: Request) -> list[Finding]:
    task = [asdict(check), asdict(request), str(Path.cwd())]
    child = subprocess.Popen(
        [sys.executable, "-m", __name__, json.dumps(task)],
        cwd=Path(__file__).parents[3],  # So that it imports this very package, and no stray file.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    try:
        lines = child.communicate(timeout=IMPORT_SECONDS + check.patience)[0].splitlines()
    except subprocess.TimeoutExpired:
        lines = []
    finally:
        child.kill()  # With no wait, as a process that is stuck in a driver may never end.
    findings = [
        Finding(**json.loads(line.removeprefix(MARK))) for line in lines if line.startswith(MARK)
    ]
    last_words = next((line for line in reversed(lines) if line and MARK not in line), "")
    if child.returncode in (None, -signal.SIGALRM):
        fault = f"No answer in {check.patience:g} s."
    elif child.returncode < 0:
        fault = f"The check crashed: {signal.strsignal(-child.returncode)}. {last_words}"
    elif child.returncode:
        fault = f"The check failed: {last_words}"
    else:
        return findings
    return [*findings, Finding(FAIL, check.subject, fault, check.remedy)]


def _findings(check: Check, request: Request) -> Iterator[Finding]:
    module, _, function = check.function.partition(".")
    try:
        examine = getattr(importlib.import_module(f"affect_sensing.cli.doctor.{module}"), function)
        signal.setitimer(signal.ITIMER_REAL, check.patience)  # Its signal ends even a stuck call.
        yield from examine(request)
    except ModuleNotFoundError as error:
        yield Finding(FAIL, check.subject, explain_import(error))
    except AffectError as error:
        yield Finding(FAIL, check.subject, str(error))


if __name__ == "__main__":
    check_fields, request_fields, folder = json.loads(sys.argv[1])
    os.chdir(folder)
    for found in _findings(Check(**check_fields), Request(**request_fields)):
        print(f"\n{MARK}{json.dumps(asdict(found))}", flush=True)
    os._exit(0)  # PortAudio can hang in Python's shutdown.
