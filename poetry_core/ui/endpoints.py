"""What programs call: the named API for gradio_client."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gradio as gr

import poetry_core
from poetry_core.modelfile.model import Model
from poetry_core.poem.script import typed
from poetry_core.text import InputError, Text, require_range
from poetry_core.ui.check_tab.box import LONGEST_PASTE
from poetry_core.ui.visitors import workspace_of
from poetry_core.ui.write_tab.controls import MOST_AT_ONCE
from poetry_core.workspace.failures import explain
from poetry_core.workspace.refs import DEFAULT_MODEL, Ref
from poetry_core.workspace.workspace import space_of
from poetry_core.writing.request import Request


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise gr.Error(explain(error).en, print_exception=False) from None
    except (TypeError, AttributeError):  # JSON can hold any type, whatever the signature says
        raise gr.Error("An argument has the wrong type.", print_exception=False) from None


def _model(request: gr.Request, name: str) -> Model:
    return workspace_of(request).model(Ref.parse(name) if name else DEFAULT_MODEL)


def _words(given: list[str] | str) -> tuple[str, ...]:
    return tuple(given.split() if isinstance(given, str) else given)


def write(
    request: gr.Request,
    form: str = Request.form,
    start: str = "",
    acrostic: str = "",
    template: str = "",
    topic: str = "",
    rhyme: str = "",
    rules: str = Request.rules,
    temperature: float = Request.temperature,
    n: int = Request.n,
    seed: int | None = None,
    model: str = DEFAULT_MODEL.name,
    title: str = "",
    include: list[str] | str = "",
    avoid: list[str] | str = "",
    mood: str = "",
    reply: str = "",
) -> list[dict[str, Any]]:
    """Write poems. Each has `title` and `lines`."""
    with _plain_errors():
        require_range(Text("n", "n"), n, 1, MOST_AT_ONCE)
        poems = poetry_core.write(
            _model(request, model),
            form=form,
            start=start,
            acrostic=acrostic,
            template=template,
            topic=topic,
            rhyme=rhyme,
            title=title,
            include=_words(include),
            avoid=_words(avoid),
            mood=mood,
            reply=reply,
            rules=rules,
            temperature=temperature,
            n=n,
            seed=seed,
        )
        return [poem.as_dict() for poem in poems]


def check(poem: str, form: str = "", book: str = Request.book) -> dict[str, Any]:
    """Check one poem against the rules of its form."""
    with _plain_errors():
        require_range(Text("The length of the text", "文字长度"), len(poem), 1, LONGEST_PASTE)
        return poetry_core.check(str(poem), form=form, book=book).as_dict()


def similar(
    request: gr.Request, token: str, k: int = 10, model: str = DEFAULT_MODEL.name
) -> list[dict[str, Any]]:
    """A character's nearest neighbours, by cosine."""
    with _plain_errors():
        space = space_of(_model(request, model))
        return [near._asdict() for near in space.neighbours(typed(token[:20]), k)]


def register() -> None:
    gr.api(write, api_name="write", concurrency_limit=4)
    gr.api(check, api_name="check", concurrency_limit=4)
    gr.api(similar, api_name="similar", concurrency_limit=4)
