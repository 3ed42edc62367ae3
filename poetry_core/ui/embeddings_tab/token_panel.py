"""What is known of the token chosen on the map."""

from markupsafe import Markup

from poetry_core.embeddings.space import Space
from poetry_core.text import Text
from poetry_core.ui.embeddings_tab.shared import neighbour_cards
from poetry_core.ui.markup import flag, heading, html, tag
from poetry_core.ui.meanings import glossed
from poetry_core.ui.visit import Visit

NEIGHBOURS = 10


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
