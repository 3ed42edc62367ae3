"""What is known of the token chosen on the map."""

from markupsafe import Markup

from poetry_core.corpus import download
from poetry_core.embeddings.space import Space
from poetry_core.precedents.search import built_in_corpora, search
from poetry_core.text import InputError, Text
from poetry_core.ui.embeddings_tab.shared import neighbour_cards
from poetry_core.ui.markup import button, flag, heading, hint, html, tag
from poetry_core.ui.meanings import glossed
from poetry_core.ui.visit import Visit
from poetry_core.workspace import vectors

NEIGHBOURS = 10
_QUOTED = 6


def _precedents(visit: Visit, phrase: str) -> list[Markup]:
    corpora = [*built_in_corpora(), *visit.workspace.corpora.files().values()]
    try:
        found = search(phrase, corpora, count=_QUOTED).precedents
    except InputError:  # vectors built from prose have tokens that no verse can hold
        return []
    return [
        tag("li", each.line[:60], " ", tag("small.hint", each.poem.author, " ", each.title[:14]))
        for each in found
    ]


def _quotations(visit: Visit, phrase: str, source: str) -> Markup:
    """Built vectors quote the text that they were built from, if it has the phrase."""
    is_built = source not in vectors.OF_THE_MODEL
    sentences = vectors.built(visit.workspace).routes.sentences if is_built else []
    own = [tag("li", line[:60]) for line in sentences if phrase in line]
    if lines := own[:_QUOTED] or _precedents(visit, phrase):
        return tag("ul.preview", lines, lang="zh")
    return hint("No poem here has it.", "现有的诗里没有找到。")


def real_lines(visit: Visit, phrase: str, source: str) -> Markup:
    more = button(
        Text("Download the Tang poems for more lines", "下载全唐诗，查看更多诗句"), "fetch"
    )
    return html(
        heading(f"{phrase} in real lines", f"用到“{phrase}”的诗句"),
        _quotations(visit, phrase, source),
        None if download.is_at_hand("tang") else more,
    )


def about_token(visit: Visit, space: Space, token: str) -> Markup:
    row, partners = space.index[token], space.partners(token, 5)
    count = space.counts[row]
    usage = Text(f"used {count:,} times, rank {row + 1}", f"出现 {count:,} 次，排第 {row + 1}")
    pairing = heading("对仗 partners: alike, in the other tone", "可作对仗：相似而平仄相反")
    return html(
        tag(
            "p.caption",
            tag("b.big", token),
            tag("span.en", glossed(token)),
            usage,
            data_reveal=flag(visit.click.act == "token"),
        ),
        heading("Nearest, in the full space", "最近的邻居（在完整空间里算）"),
        neighbour_cards(space.neighbours(token, NEIGHBOURS)),
        [pairing, neighbour_cards(partners)] if partners else None,
    )
