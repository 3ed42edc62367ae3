"""What is known of the token chosen on the map."""

from markupsafe import Markup

from poetry_core.corpus import download
from poetry_core.embeddings.space import Space
from poetry_core.text import Text
from poetry_core.ui.embeddings_tab.shared import neighbour_cards
from poetry_core.ui.markup import button, flag, heading, html, tag
from poetry_core.ui.visit import Visit
from poetry_core.workspace import vectors

NEIGHBOURS = 10
_QUOTED = 6


def _quotations(visit: Visit, token: str, source: str) -> list[Markup]:
    if source not in vectors.OF_THE_MODEL:
        sentences = vectors.built(visit.workspace).routes.sentences
        if found := [tag("li", line[:60]) for line in sentences if token in line][:_QUOTED]:
            return found
    return [
        tag("li", line, " ", tag("small.hint", poem.author, " ", poem.title[:14]))
        for line, poem in visit.workspace.lines_with(token, _QUOTED)
    ]


def about_token(visit: Visit, space: Space, token: str, source: str) -> Markup:
    row, partners = space.index[token], space.partners(token, 5)
    count = space.counts[row]
    usage = Text(f"used {count:,} times, rank {row + 1}", f"出现 {count:,} 次，排第 {row + 1}")
    pairing = heading("对仗 partners: alike, in the other tone", "可作对仗：相似而平仄相反")
    more = button(
        Text("Download the Tang poems for more lines", "下载全唐诗，查看更多诗句"), "fetch"
    )
    return html(
        tag("p.caption", tag("b.big", token), usage, data_reveal=flag(visit.click.act == "token")),
        heading("Nearest, in the full space", "最近的邻居（在完整空间里算）"),
        neighbour_cards(space.neighbours(token, NEIGHBOURS)),
        [pairing, neighbour_cards(partners)] if partners else None,
        heading("In real lines", "真实的诗句"),
        tag("ul.preview", _quotations(visit, token, source), lang="zh"),
        None if download.is_at_hand("tang") else more,
    )
