"""What a person has on the desk of the Write tab or the Check tab, undo history and all."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field

from poetry_core.text import Text
from poetry_core.workspace import documents
from poetry_core.workspace.refs import Ref
from poetry_core.workspace.workspace import Workspace
from poetry_core.writing.desk import Desk
from poetry_core.writing.request import Request
from poetry_core.writing.writer import Written


@dataclass(frozen=True)
class Batch:
    """The poems from one press of Write."""

    poems: tuple[Written, ...]
    request: Request
    model: Ref


@dataclass(frozen=True)
class Offer:
    """A request that could not keep the rules, and the nearest one that can."""

    cause: Text
    change: Text
    nearest: Request
    rewrites: bool = False  # whether it is for the poem on the desk, or for a new batch


@dataclass(frozen=True)
class Lookup:
    """A search for precedents."""

    phrase: str = ""
    place: str = "any"  # one of precedents.search.PLACES, or a column's number
    page: int = 0


@dataclass
class Bench:
    desk: Desk | None = None
    batch: Batch | None = None
    offer: Offer | None = None
    weighed_by: Ref | None = None  # the model that scored the desk's choices
    awaited: Ref | None = None  # a model that was asked for a batch from another tab
    pinyin: bool = False
    tones: bool = False
    glosses: bool = False
    lookup: Lookup | None = None
    query: str = ""  # in the anthology
    page: int = 0  # of the anthology
    text: str = ""  # in Check: the box's text and the form that the desk stands for
    form: str = ""
    texts: dict[str, str] = field(default_factory=dict)  # in Check: the box, for each poem of Undo
    part: int | None = None  # in Check: which of several poems in the box was chosen; 0 is all
    only_typed: bool = False  # in Check: nothing has been done to the poem on the desk itself


@contextmanager
def opened(workspace: Workspace, name: str) -> Iterator[Bench]:
    """The bench, to change in place. It is saved unless the change fails."""
    path = workspace.file(f"desk.{name}.json")
    with workspace.lock(path.name):
        bench = documents.load(path, Bench)
        before = copy(bench)
        yield bench
        if bench != before:
            documents.save(path, bench)
