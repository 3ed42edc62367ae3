"""What a click on the desk does."""

from dataclasses import replace

from poetry_core.text import InputError
from poetry_core.ui.desk import precedents
from poetry_core.ui.markup import filled_in
from poetry_core.ui.visit import Visit
from poetry_core.workspace.anthology import Anthology
from poetry_core.workspace.benches import Bench, Offer
from poetry_core.writing.desk import Desk
from poetry_core.writing.request import Request
from poetry_core.writing.revision import Draft
from poetry_core.writing.rulebook import ConflictError

SELECTING = ("select", "phrase", "rhyme-words")
_FOR_THE_POEM_IN_SIGHT = ("put", "own", "read", "name", "rewrite", "keep", "take")


def place(bench: Bench, desk: Desk) -> None:
    """Whatever was on the desk is one Undo away."""
    bench.desk = bench.desk.then(desk) if bench.desk else desk


def to_keep(desk: Desk) -> Draft:
    return replace(desk.draft, poem=desk.poem)


def require_in_sight(bench: Bench, visit: Visit) -> None:
    """Two windows share one desk, so a click may be meant for a poem that has since left it."""
    click = visit.click
    if (
        click.act in _FOR_THE_POEM_IN_SIGHT
        and bench.desk
        and click.subject != bench.desk.draft.text
    ):
        raise InputError(
            "The poem had changed before that click arrived, so nothing was done. This is the poem now.",
            "点击之前，这首诗已经变了，所以没有改动。下面是它现在的样子。",
        )


def _rewrite(bench: Bench, desk: Desk, visit: Visit, request: Request) -> None:
    try:
        bench.desk = desk.rewrite(visit.model, request, str(visit.model_ref))
    except ConflictError as conflict:
        bench.offer = Offer(conflict.cause, conflict.change, conflict.nearest, rewrites=True)


def _name(desk: Desk, visit: Visit) -> Desk:
    """A poem that is in the anthology takes its new name there too."""
    title, author = filled_in(visit.click.value, "title", "author")
    named = desk.then(replace(desk, draft=desk.draft.named(title, author)))
    anthology = Anthology(visit.workspace)
    if entry := anthology.find(to_keep(desk)):
        anthology.edit(
            entry.id, title=title, author=author, dedication=entry.dedication, date=entry.date
        )
    return named


def _select(desk: Desk, visit: Visit) -> Desk:
    click = visit.click
    if click.act == "rhyme-words":
        return desk.select_rhyme(visit.model, click.number)
    if click.act == "phrase":
        return desk.select_phrase(visit.model, click.span)
    return desk.select(visit.model, click.number)


def _edited(desk: Desk, visit: Visit) -> Desk | None:
    """The desk after a click that changes it alone. None for any other click."""
    click = visit.click
    match click.act:
        case "put":
            return desk.put(visit.model, click.value, is_own=False)
        case "own":  # what a person types is locked, so that no rewrite takes it away
            typed_in = desk.put(visit.model, click.value)
            return replace(typed_in, locked=typed_in.locked.union(desk.span))
        case "read":
            return desk.read_as(visit.model, click.value)
        case "lock":
            return desk.toggle_lock(desk.span)
        case "lock-line":
            return desk.lock_line(click.number)
        case "undo":
            return desk.undo()
    return None


def act(bench: Bench, visit: Visit) -> None:
    require_in_sight(bench, visit)
    click, desk, offer = visit.click, bench.desk, bench.offer
    bench.offer = None
    if desk is None:
        return
    if edited := _edited(desk, visit):
        bench.desk = edited
        return
    match click.act:
        case selecting if selecting in SELECTING:
            bench.desk, bench.weighed_by = _select(desk, visit), visit.model_ref
            precedents.follow_the_selection(bench)
        case "name":
            bench.desk = _name(desk, visit)
        case "rewrite":
            _rewrite(bench, desk, visit, desk.rewriting())
        case "accept" if offer:
            _rewrite(bench, desk, visit, offer.nearest)
        case "keep":
            Anthology(visit.workspace).keep(to_keep(desk))
        case "remove":
            Anthology(visit.workspace).remove(click.value)
        case "pinyin":
            bench.pinyin = not bench.pinyin
        case "tones":
            bench.tones = not bench.tones
        case "glosses":
            bench.glosses = not bench.glosses
        case _:
            precedents.act(bench, click)


def weigh_again(bench: Bench, visit: Visit) -> None:
    """The choices on show are always the chosen model's."""
    desk = bench.desk
    if desk and desk.selected is not None and bench.weighed_by != visit.model_ref:
        bench.desk = desk.weighed_again(visit.model)
        bench.weighed_by = visit.model_ref
