"""Where real poets used a phrase: the search under the desk."""

from dataclasses import replace

from markupsafe import Markup

from poetry_core.poem.script import han_only
from poetry_core.precedents.matching import LONGEST_PHRASE, phrase_meant
from poetry_core.precedents.search import PLACES, Precedent, has_downloads, search
from poetry_core.text import Text
from poetry_core.ui.markup import (
    button,
    field,
    filled_in,
    flag,
    fold,
    form,
    hint,
    html,
    pager,
    pressed,
    tag,
)
from poetry_core.ui.visit import Click, Visit
from poetry_core.workspace.benches import Bench, Lookup

_PAGE, _LAST_PAGE = 10, 10_000
_COLUMNS = ("2", "3", "4", "5", "6")
_SHORT_OF_POEMS = hint(
    "Only the well-known poems and your own corpora were searched. The Tang poems, Song poems and ci are searched too once they are downloaded, in the Train tab.",
    "目前只查了名篇和你自己的诗集。在“训练”页下载全唐诗、宋诗或宋词后，也会一并查找。",
)


def follow_the_selection(bench: Bench) -> None:
    if bench.lookup and bench.desk:
        span = bench.desk.span
        selected = "".join(bench.desk.draft.poem.shown)[span.start : span.stop]
        if phrase := han_only(selected)[:LONGEST_PHRASE]:
            bench.lookup = Lookup(phrase)


def act(bench: Bench, click: Click) -> None:
    lookup = bench.lookup or Lookup()
    match click.act:
        case "precedents":
            bench.lookup = None if bench.lookup else lookup
            follow_the_selection(bench)
        case "look-up":
            bench.lookup = Lookup(phrase_meant(click.value))
        case "search":
            (phrase,) = filled_in(click.value, "phrase")
            bench.lookup = Lookup(phrase_meant(phrase) if phrase else "", lookup.place)
        case "place" if click.value in (*PLACES, *_COLUMNS):
            bench.lookup = Lookup(lookup.phrase, click.value)
        case "precedents-page":
            bench.lookup = replace(lookup, page=min(click.number, _LAST_PAGE))


def _marked(precedent: Precedent) -> Markup:
    line, start = precedent.line, precedent.column
    stop = start + precedent.length
    while stop < len(line) and len(han_only(line[start:stop])) < precedent.length:
        stop += 1  # the phrase runs on past a comma
    return html(line[:start], tag("mark", line[start:stop]), line[stop:])


def _precedent(precedent: Precedent) -> Markup:
    poem = precedent.poem
    credit = poem.author + (f"《{precedent.title}》" if precedent.title else "")
    whole = []
    for number, (line, stop) in enumerate(zip(poem.shown, poem.marks, strict=True)):
        whole.append(tag("mark", line, stop) if number == precedent.number else html(line, stop))
    summary = html(tag("span.verse", _marked(precedent), lang="zh"), tag("span.hint", credit))
    return fold(precedent.line + credit, summary, tag("p", whole, lang="zh"), style="precedent")


def _places(lookup: Lookup) -> Markup:
    def chip(label: Text | str, place: str) -> Markup:
        return button(label, "place", place, aria_pressed=pressed(place == lookup.place))

    named = [chip(label, place) for place, label in PLACES.items()]
    columns = [chip(column, column) for column in _COLUMNS]
    between = tag("span.hint", Text("From character:", "从第几字起："))
    return tag("div.chips", named, tag("span.chips", between, columns))


def _found(lookup: Lookup, visit: Visit) -> Markup:
    page = search(
        lookup.phrase,
        visit.workspace.corpora_to_search(),
        place=lookup.place,
        count=_PAGE,
        skip=lookup.page * _PAGE,
    )
    phrase, total = lookup.phrase, page.total
    count = hint(
        f"Lines with {phrase}: {total:,}." + (" Click one for its whole poem." if total else ""),
        f"有“{phrase}”的诗句：{total:,} 句。" + ("点一句看全诗。" if total else ""),
    )
    return html(
        _places(lookup),
        count,
        map(_precedent, page.precedents),
        pager("precedents-page", lookup.page, _PAGE, total),
        None if has_downloads() else _SHORT_OF_POEMS,
    )


def show_precedents(bench: Bench, visit: Visit) -> Markup:
    lookup = bench.lookup
    if lookup is None:
        return html()
    box = field("phrase", Text("A word or phrase", "字、词或句子"), lookup.phrase)
    return tag(
        "div.precedents",
        form("search", Text("Search", "查找"), box),
        _found(lookup, visit) if lookup.phrase else None,
        data_reveal=flag(visit.click.act in ("precedents", "look-up", "search")),
    )
