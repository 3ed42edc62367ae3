"""推敲 Tuiqiao: train a language model on classical Chinese poems, and write poems with it.

The five functions here are the public API (docs/cli-and-api.md). Each imports what it needs when
called, so that importing the package, or checking a poem, never waits for torch.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from poetry_core.text import InputError

if TYPE_CHECKING:
    from poetry_core.modelfile.history import Point
    from poetry_core.modelfile.model import Model
    from poetry_core.poem.record import Poem
    from poetry_core.prosody.checker import Verdict
    from poetry_core.writing.writer import Written

__all__ = ["InputError", "check", "load", "read", "train", "write"]
__version__ = "0.1.0"


def read(
    *sources: str | Path, text: str = "", layout: str = "auto", field: str = ""
) -> "list[Poem]":
    """Cleaned poems from files, folders, archives, built-in corpora ("tang") and `text`."""
    from poetry_core.corpus.gather import gather

    return gather(sources, text=text, layout=layout, field=field).poems


def load(model: str | Path | None = None) -> "Model":
    """A model from a file or by its name in your workspace; by default, the shipped one."""
    from poetry_core.workspace.workspace import open_model

    return open_model(model)


def train(
    poems: "Sequence[Poem]",
    *,
    base: "Model | None" = None,
    out: str | Path | None = None,
    on_point: "Callable[[Point], object] | None" = None,
    **recipe: Any,
) -> "Model":
    """Train from scratch, or fine-tune `base`. `recipe` takes the fields of training.recipe.Recipe."""
    from poetry_core.training.loop import Training
    from poetry_core.training.recipe import Recipe

    training = Training(poems, Recipe(**recipe), base=base, out=Path(out) if out else None)
    for point in training:
        if on_point:
            on_point(point)
    return training.model


def write(model: "Model | None" = None, **request: Any) -> "list[Written]":
    """Write poems. `request` takes the fields of writing.request.Request."""
    from poetry_core.writing import writer
    from poetry_core.writing.request import Request

    return writer.write(model or load(), Request(**request))


def check(poem: str | Sequence[str], *, form: str = "", book: str = "pingshui") -> "Verdict":
    """Check one poem, given as text or as lines, against the rules of its form."""
    from poetry_core.corpus.reader import read as read_text
    from poetry_core.prosody.checker import check_poem

    text = poem if isinstance(poem, str) else "，".join(poem) + "。"
    return check_poem(read_text(text=text or " ", layout="one", keep_all=True).poems[0], form, book)
