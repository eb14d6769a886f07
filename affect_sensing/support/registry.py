"""Finding and creating plugins. Built-in ones register exactly as outside ones do."""

import inspect
import traceback
from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import EntryPoint, distribution, entry_points
from typing import Any, get_type_hints

from pydantic import create_model

from affect_sensing.errors import AffectError, first_line, unknown
from affect_sensing.settings import Settings, parse
from affect_sensing.support.packages import explain_import

GROUPS = {
    "source": "affect_sensing.sources",
    "detector": "affect_sensing.detectors",
    "embedder": "affect_sensing.embedders",
    "extractor": "affect_sensing.extractors",
    "estimator": "affect_sensing.estimators",
    "text_model": "affect_sensing.text_models",
    "corpus": "affect_sensing.corpora",
}


class Choice(Settings):
    """A plugin's name and its options."""

    name: str
    options: dict[str, Any] = {}


# Cached, as each scan reads every installed package's metadata.
_scan = cache(entry_points)


@cache
def _built_in() -> dict[tuple[str, str], EntryPoint]:
    """By group and name. They need no scan, and no other package's plugin can take their names."""
    return {(each.group, each.name): each for each in distribution("affect_sensing").entry_points}


@cache
def _registered(kind: str) -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in _scan().select(group=GROUPS[kind])}


def names(kind: str) -> list[str]:
    """The sorted names of the installed plugins of a kind, which is a key of ``GROUPS``."""
    return sorted(_registered(kind))


def load(kind: str, name: str) -> Callable[..., Any]:
    """Import and return a plugin's class. Raise ``AffectError`` if it is unknown or broken."""
    entry = _built_in().get((GROUPS[kind], name)) or _registered(kind).get(name)
    if not entry:
        raise AffectError(unknown(kind, name, names(kind)))
    try:
        factory: Callable[..., Any] = entry.load()
    except Exception as error:  # Importing outside code can raise anything.
        raise AffectError(f"the {kind} '{name}' failed to load: {_reason(error)}") from error
    return factory


def check(kind: str, name: str, options: Mapping[str, Any] | None) -> dict[str, Any]:
    """Check a plugin's options against its keyword-only parameters, and add their defaults."""
    origin = f"options of the {kind} '{name}'"
    return dict(parse(_options_of(load(kind, name)), dict(options or {}), origin))


def create(kind: str, name: str, *arguments: Any, options: Mapping[str, Any] | None = None) -> Any:
    """Make the plugin of this kind and name, such as the ``"detector"`` named ``"silero"``.

    Its class is given ``arguments`` by position, and the checked ``options`` by keyword.
    Any failure is raised as an ``AffectError``.
    """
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


def summary(kind: str, name: str) -> str:
    """The first line of a plugin's docstring, or why it failed to load."""
    try:
        return (inspect.getdoc(load(kind, name)) or "").partition("\n")[0]
    except AffectError as error:
        return f"failed to load: {_reason(error.__cause__ or error)}"


def _reason(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError):
        return explain_import(error)
    prefix = "" if isinstance(error, AffectError) else f"{type(error).__name__}: "
    return prefix + first_line(error)


@cache
def _options_of(factory: Callable[..., Any]) -> type[Settings]:
    options = [
        p for p in inspect.signature(factory).parameters.values() if p.kind is p.KEYWORD_ONLY
    ]
    if not options:
        return Settings
    function = factory.__init__ if inspect.isclass(factory) else factory
    hints = get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {
        option.name: (
            hints.get(option.name, Any),
            ... if option.default is option.empty else option.default,
        )
        for option in options
    }
    return create_model("Options", __base__=Settings, **fields)
