"""The public API. Each function imports what it needs when called, so that importing the package, or
checking a poem, never waits for torch."""

from __future__ import annotations

import difflib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from poetry_core.poem.record import Poem
from poetry_core.text import InputError, Text, require_range

if TYPE_CHECKING:
    from torch import nn

    from poetry_core.embeddings.space import Neighbour
    from poetry_core.modelfile.history import Point
    from poetry_core.modelfile.model import Model
    from poetry_core.modelfile.standings import Standing
    from poetry_core.models.vocabulary import Vocabulary
    from poetry_core.prosody.checker import Verdict
    from poetry_core.writing.writer import Written

    ModelOrName = Model | str | Path | None
    Models = Mapping[str, ModelOrName] | Sequence[ModelOrName]

Settings = TypeVar("Settings")


def _require(value: object, kind: Any, name: str, wanted: str) -> None:
    if not isinstance(value, kind):
        given = type(value).__name__
        raise InputError(
            f"`{name}` must be {wanted}, not {given}.", f"`{name}` 的类型不能是 {given}。"
        )


def _settings(kind: type[Settings], given: dict[str, Any]) -> Settings:
    """A dataclass from keyword arguments, with their names and types checked."""
    from pydantic import TypeAdapter, ValidationError

    known = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    for name in given.keys() - known:
        close = difflib.get_close_matches(name, known, 1)
        advice = f"Did you mean `{close[0]}`?" if close else f"There are: {', '.join(known)}."
        raise InputError(f"There is no argument `{name}`. {advice}", f"没有 `{name}` 这个参数。")
    for name in given.keys() & {"words", "include", "avoid", "without"}:
        given[name] = [given[name]] if isinstance(given[name], str) else given[name]
    try:
        return TypeAdapter(kind).validate_python(given)
    except ValidationError as error:
        first = error.errors()[0]
        if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
            raise cause from None
        message = f"`{first['loc'][0]}`: {first['msg']}."
        raise InputError(message, message) from None


def _poems(poems: Sequence[Poem]) -> list[Poem]:
    wanted = "poems from `read`"
    if isinstance(poems, str | Path | Poem) or not hasattr(poems, "__iter__"):
        _require(poems, list, "poems", f"a list of {wanted}")
    listed = list(poems)
    for poem in listed:
        _require(poem, Poem, "poems", wanted)
    return listed


def _model(model: ModelOrName) -> Model:
    from poetry_core.modelfile.model import Model

    return model if isinstance(model, Model) else load(model)


def _named(models: Models) -> dict[str, Model]:
    if isinstance(models, Mapping):
        return {str(name): _model(model) for name, model in models.items()}
    _require(models, list | tuple, "models", "a list or a dictionary of models")
    return {
        str(model) if isinstance(model, str | Path) else f"model {number}": _model(model)
        for number, model in enumerate(models, 1)
    }


@contextmanager
def using_threads(threads: int | None) -> Iterator[None]:
    import torch

    before = torch.get_num_threads()
    if threads is not None:
        _require(threads, int, "threads", "a number")
        require_range(Text("Threads", "线程数"), threads, 1, 1024)
        torch.set_num_threads(min(threads, os.cpu_count() or 1))
    try:
        yield
    finally:
        torch.set_num_threads(before)


def read(*sources: str | Path, text: str = "", layout: str = "auto", field: str = "") -> list[Poem]:
    """Cleaned poems from files, folders, archives, built-in corpora ("tang") and `text`."""
    from poetry_core.corpus.gather import gather

    for source in sources:
        _require(source, str | Path, "sources", "paths or names")
    _require(text, str, "text", "a string")
    return gather(sources, text=text, layout=layout, field=field).poems


def load(model: str | Path | None = None) -> Model:
    """A model from a file or by its name in your workspace; by default, the shipped one."""
    from poetry_core.workspace.workspace import open_model

    _require(model, str | Path | None, "model", "a model, a file or a name")
    return open_model(model)


def train(
    poems: Sequence[Poem],
    *,
    base: ModelOrName = None,
    out: str | Path | None = None,
    resume: bool = False,
    threads: int | None = None,
    device: str = "auto",
    on_point: Callable[[Point], object] | None = None,
    **recipe: Any,
) -> Model:
    """Train from scratch, or fine-tune `base`. `recipe` takes the fields of training.recipe.Recipe."""
    from poetry_core.training.devices import best_device
    from poetry_core.training.loop import Training
    from poetry_core.training.recipe import Recipe
    from poetry_core.training.resuming import interrupted

    _require(out, str | Path if resume else str | Path | None, "out", "a path")
    _require(on_point, Callable | None, "on_point", "a function")
    chosen, path = _settings(Recipe, recipe), Path(out) if out else None
    start = None if base is None else _model(base)
    if resume and path:
        start, chosen = interrupted(path, {name: getattr(chosen, name) for name in recipe})
    with using_threads(threads):
        where = best_device(str(device), must_repeat=chosen.is_counted)
        training = Training(
            _poems(poems), chosen, base=start, resume=resume, out=path, device=where
        )
        for point in training:
            if on_point:
                on_point(point)
    return training.model


def race(
    poems: Sequence[Poem],
    vary: str = "arch",
    values: Sequence[object] = (),
    *,
    seeds: int = 1,
    base: ModelOrName = None,
    threads: int | None = None,
    device: str = "auto",
    **recipe: Any,
) -> dict[str, Model]:
    """Train once for each of a setting's values and each seed, and test all on the same poems."""
    from poetry_core.training.experiment import variations
    from poetry_core.training.recipe import Recipe
    from poetry_core.training.room import require_room_for_all

    _require(vary, str, "vary", "the name of a setting")
    _require(values, list | tuple | range, "values", "a list")
    _require(seeds, int, "seeds", "a whole number")
    runs = variations(_settings(Recipe, recipe), vary, values, seeds, given=recipe)
    listed, start = _poems(poems), None if base is None else _model(base)
    require_room_for_all(listed, runs.values(), start)
    return {
        name: train(listed, base=start, threads=threads, device=device, **vars(each))
        for name, each in runs.items()
    }


def compare(models: Models) -> list[Standing]:
    """The models' last runs, best first among those that share a yardstick."""
    from poetry_core.modelfile.standings import table

    named = _named(models)
    for name, model in named.items():
        if not model.runs:
            raise InputError(
                f"{name} has no record of training. Compare `model.loss(poems)` on your own test poems.",
                f"{name} 没有训练记录，请在自己的测试诗上比较 `model.loss(poems)`。",
            )
    return table({name: model.runs[-1] for name, model in named.items()})


def report(models: Models, out: str | Path, language: str = "en") -> None:
    """Write an HTML report on the models' last runs, with a CSV file beside it."""
    from poetry_core.lab.report import write_report

    _require(out, str | Path, "out", "a path")
    write_report(_named(models), Path(out), language)


def write(model: ModelOrName = None, **request: Any) -> list[Written]:
    """Write poems. `request` takes the fields of writing.request.Request."""
    from poetry_core.writing import writer
    from poetry_core.writing.request import Request

    asked = _settings(Request, request)
    return writer.write(_model(model), asked)


def check(
    poem: str | Sequence[str] | Poem | Written, *, form: str = "", book: str = "pingshui"
) -> Verdict:
    """Check one poem, given as text, as lines or as a poem, against the rules of its form."""
    from poetry_core.corpus.reader import read as read_text
    from poetry_core.corpus.report import unchecked_rows
    from poetry_core.prosody.checker import check_poem
    from poetry_core.prosody.verdict import Finding

    given: Any = getattr(poem, "poem", poem)
    if isinstance(given, Poem):
        return check_poem(given, form, book)
    _require(given, str | list | tuple, "poem", "text or lines")
    for line in given:
        _require(line, str, "poem", "text or lines")
    text = given if isinstance(given, str) else "，".join(given) + "。"
    corpus = read_text(text=text or " ", layout="one", keep_all=True)
    verdict = check_poem(corpus.poems[0], form, book)
    verdict.remarks[:0] = [Finding("未检查", None, row) for row in unchecked_rows(corpus)]
    return verdict


def similar(token: str, k: int = 10, model: ModelOrName = None) -> list[Neighbour]:
    """A character's nearest neighbours. An English word, such as "moon", stands for its character."""
    from poetry_core.poem.script import typed
    from poetry_core.workspace.workspace import space_of

    _require(token, str, "token", "a string")
    _require(k, int, "k", "a number")
    return space_of(_model(model)).neighbours(typed(token), k)


def vocabulary(poems: Sequence[Poem]) -> Vocabulary:
    """The poems' characters, numbered from 1, for a network of your own. 0 is a blank."""
    from poetry_core.models.vocabulary import Vocabulary

    text = "".join(poem.text for poem in _poems(poems))
    require_range(Text("The number of characters", "字数"), len(text), 1, 10**10)
    return Vocabulary.count(text)


def adopt(module: nn.Module, vocabulary: Vocabulary, poems: Sequence[Poem]) -> Model:
    """A model to write and score with, made of your own module and the poems that it learned from.
    The module is given tokens that begin with a blank, and returns logits for each one's successor."""
    from torch import nn

    from poetry_core.lab import adopting
    from poetry_core.models.vocabulary import Vocabulary

    _require(module, nn.Module, "module", "a torch module")
    _require(vocabulary, Vocabulary, "vocabulary", "the result of `vocabulary`")
    return adopting.adopt(module, vocabulary, _poems(poems))
