"""Finding and creating plugins. Built-in ones register exactly as outside ones do."""

import inspect
import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, get_type_hints

from pydantic import create_model

from affect_sensing.errors import AffectError, first_line, unknown
from affect_sensing.settings import Settings, parse

GROUPS = {
    "source": "affect_sensing.sources",
    "detector": "affect_sensing.detectors",
    "extractor": "affect_sensing.extractors",
    "estimator": "affect_sensing.estimators",
    "corpus": "affect_sensing.corpora",
}


class Choice(Settings):
    """A plugin's name and its options."""

    name: str
    options: dict[str, Any] = {}


@dataclass(frozen=True)
class Listing:
    kind: str
    name: str
    summary: str
    failure: str | None


# Each scan reads every installed package's metadata.
_scan = cache(entry_points)


@cache
def _registered(kind: str) -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in _scan().select(group=GROUPS[kind])}


def names(kind: str) -> list[str]:
    return sorted(_registered(kind))


def load(kind: str, name: str) -> Callable[..., Any]:
    """Import a plugin's class."""
    if name not in _registered(kind):
        raise AffectError(unknown(kind, name, names(kind)))
    try:
        factory: Callable[..., Any] = _registered(kind)[name].load()
    except Exception as error:  # Importing outside code can raise anything.
        raise AffectError(f"the {kind} '{name}' failed to load: {_reason(error)}") from error
    return factory


def check(kind: str, name: str, options: Mapping[str, Any] | None) -> dict[str, Any]:
    """Check a plugin's options, which are its keyword-only parameters, against their types."""
    origin = f"options of the {kind} '{name}'"
    return dict(parse(_options_of(load(kind, name)), dict(options or {}), origin))


def create(kind: str, name: str, *arguments: Any, options: Mapping[str, Any] | None = None) -> Any:
    checked = check(kind, name, options)
    try:
        return load(kind, name)(*arguments, **checked)
    except AffectError:
        raise
    except Exception as error:
        raise AffectError(f"the {kind} '{name}' failed to start: {_reason(error)}") from error


def describe_fault(kind: str, name: str, error: Exception) -> str:
    """One line for a log, with the place of an error that the plugin did not foresee."""
    frames = [] if isinstance(error, AffectError) else traceback.extract_tb(error.__traceback__)
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    return f"the {kind} '{name}' failed: {_reason(error)}{place}"


def listings() -> Iterator[Listing]:
    """Try to load every plugin."""
    for kind in GROUPS:
        for name in names(kind):
            try:
                summary = (inspect.getdoc(load(kind, name)) or "").partition("\n")[0]
            except AffectError as error:
                yield Listing(kind, name, "", _reason(error.__cause__ or error))
            else:
                yield Listing(kind, name, summary, None)


def _reason(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError):
        from affect_sensing.support.packages import explain_import

        return explain_import(error)
    prefix = "" if isinstance(error, AffectError) else f"{type(error).__name__}: "
    return prefix + first_line(error)


@cache
def _options_of(factory: Callable[..., Any]) -> type[Settings]:
    options = [
        p for p in inspect.signature(factory).parameters.values() if p.kind is p.KEYWORD_ONLY
    ]
    function = factory.__init__ if inspect.isclass(factory) else factory
    hints = get_type_hints(function, include_extras=True) if options else {}
    fields: dict[str, Any] = {
        option.name: (
            hints.get(option.name, Any),
            ... if option.default is option.empty else option.default,
        )
        for option in options
    }
    return create_model("Options", __base__=Settings, **fields)
