"""Dataclasses as JSON, field by field. A field that a file lacks takes its default, and one that
the class lacks is passed over, so adding or dropping a field needs no migration."""

import json
import shutil
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache, reduce
from operator import getitem
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from poetry_core.paths import write_text

T = TypeVar("T")
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def _plain(value: Any) -> Any:
    """Named tuples keep their names too, where pydantic and json would write bare lists."""
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if hasattr(value, "_asdict"):
        return _plain(value._asdict())
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | frozenset):
        return [_plain(item) for item in value]
    return value


def encode(value: object) -> str:
    """On one line. Half of a surrogate pair, which a browser can send, becomes a question mark."""
    return json.dumps(_plain(value), ensure_ascii=False).encode(errors="replace").decode()


def decode(kind: type[T], stored: Any) -> T:
    validate: Callable[[Any], T] = _adapter(kind).validate_python
    try:
        return validate(stored)
    except ValidationError as error:  # pydantic passes over unknown fields, but not a named tuple's
        for problem in error.errors():
            if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
                *path, unknown = problem["loc"]
                del reduce(getitem, path, stored)[unknown]
    return validate(stored)


def save(path: Path, value: object) -> None:
    write_text(path, encode(value))


def load(path: Path, kind: type[T]) -> T:
    """`kind()` if there is no file. A damaged one is copied aside, and its sound fields are used."""
    if not path.exists():
        return kind()
    sound = {}
    try:
        stored = json.loads(path.read_bytes())
        return decode(kind, stored)
    except ValidationError as error:
        damaged = {name for problem in error.errors() for name in problem["loc"][:1]}
        if damaged:
            sound = {name: value for name, value in stored.items() if name not in damaged}
    except ValueError:  # it is not JSON at all
        pass
    shutil.copyfile(path, path.with_suffix(".damaged"))
    return decode(kind, sound)
