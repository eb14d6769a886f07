"""Checked settings, with messages that name the cause and the choices."""

from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from affect_sensing.errors import AffectError, first_line, unknown

MAX_YAML_BYTES = 4 * 2**20
MAX_YAML_VALUES = 200_000


class Settings(BaseModel):
    """A group of settings that refuses names it does not know."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        protected_namespaces=(),
        defer_build=True,  # Most groups are only parts of others.
    )


SettingsT = TypeVar("SettingsT", bound=Settings)


def parse(kind: type[SettingsT], values: object, origin: str) -> SettingsT:
    """Check ``values``, and report every fault at once under the name ``origin``."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise AffectError(f"{origin}: {'; '.join(_faults(kind, error))}") from None


def read_yaml(
    path: Path,
    loader: "type[yaml.BaseLoader | yaml.SafeLoader | yaml.CSafeLoader]" = yaml.SafeLoader,
    unique: Container[str] | None = None,
) -> Any:
    """Return the file's content. No key may be repeated, or with ``unique`` none of those."""
    try:
        if path.stat().st_size > MAX_YAML_BYTES:
            raise AffectError(f"{path}: larger than the limit of {MAX_YAML_BYTES // 2**20} MB")
        # Given bytes, PyYAML honours a byte-order mark.
        reader = loader(path.read_bytes())
        root = reader.get_single_node()
        _check_structure(root, path, unique)
        return None if root is None else reader.construct_document(root)
    except OSError as error:
        raise AffectError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise AffectError(f"{path}{line}: not valid YAML: {error.problem}") from None
    except yaml.reader.ReaderError:
        raise AffectError(f"{path}: not text in UTF-8. Save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise AffectError(f"{path}: not valid YAML: {first_line(error)}") from None


def _check_structure(root: yaml.Node | None, path: Path, unique: Container[str] | None) -> None:
    """Refuse a repeated key, of which PyYAML would keep the last, and aliases without end."""
    pending = [root]
    for _ in range(MAX_YAML_VALUES):
        if not pending:
            return
        node = pending.pop()
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                if str(key.value) in seen and (unique is None or str(key.value) in unique):
                    line = key.start_mark.line + 1
                    raise AffectError(f"{path}, line {line}: '{key.value}' is given twice")
                seen.add(str(key.value))
                pending.append(value)
    raise AffectError(f"{path}: more than the limit of {MAX_YAML_VALUES:,} values")


def _faults(kind: type[Settings], error: ValidationError) -> Iterator[str]:
    for fault in error.errors():
        where = fault["loc"]
        name = ".".join(map(str, where))
        if fault["type"] == "extra_forbidden":
            yield unknown("setting", name, _names_beside(kind, where))
        elif fault["type"] == "missing":
            yield f"{name} is missing"
        elif fault["type"] == "model_type":
            yield f"{name or 'the content'} should be lines of 'name: value'"
        elif fault["type"] == "value_error":
            yield f"{name} {fault['ctx']['error']}".strip()
        else:
            yield f"{name} {fault['msg'].removeprefix('Input ')}, not {fault['input']!r:.60}"


def _names_beside(kind: type[Settings], where: Sequence[int | str]) -> list[str]:
    for step in where[:-1]:
        if step in kind.model_fields:
            annotation: Any = kind.model_fields[str(step)].annotation
            options = (annotation, *get_args(annotation))
            kind = next((option for option in options if hasattr(option, "model_fields")), kind)
    return list(kind.model_fields)
