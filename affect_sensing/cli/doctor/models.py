"""Checks the models, and times the one that was asked for."""

from collections.abc import Iterator

from affect_sensing.cli.doctor import speed
from affect_sensing.cli.doctor.finding import FAIL, NOTE, OK, Finding, Request
from affect_sensing.errors import AffectError
from affect_sensing.model.folder import load_model, shipped_models
from affect_sensing.pipeline import Pipeline

RESTORE = "Check --model. If a shipped model is damaged or missing, install affect_sensing again."
COMPLETE = "Install what it needs, or choose another --model."


def examine(request: Request) -> Iterator[Finding]:
    chosen = _try_out(request.model, FAIL)
    yield chosen
    for name in sorted(shipped_models().keys() - {request.model}):
        yield _try_out(name, NOTE)
    if chosen.verdict == OK:
        yield speed.judge(speed.measure(load_model(request.model)))


def _try_out(name: str, if_unusable: str) -> Finding:
    try:
        model = load_model(name)
    except AffectError as error:
        return Finding(FAIL, "model", f"{name}: {error}.", RESTORE)
    try:
        Pipeline(model)
    except AffectError as error:
        remedy = COMPLETE if if_unusable == FAIL else ""
        return Finding(if_unusable, "model", f"{name} cannot be used: {error}", remedy)
    return Finding(OK, "model", f"{name} is intact, and loads.")
