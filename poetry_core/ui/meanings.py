"""English glosses, for people who cannot read Chinese. The Chinese page shows none of them."""

import re

from markupsafe import Markup

from poetry_core.poem.glosses import gloss
from poetry_core.ui.markup import tag


def first_sense(character: str) -> str:
    return re.split("[,;]", gloss(character))[0]


def glossed(token: str) -> str:
    """A word is glossed by the first sense of each of its characters."""
    if len(token) == 1:
        return gloss(token)
    return " + ".join(filter(None, map(first_sense, token)))


def meaning(token: str) -> Markup:
    """Short enough for a card. Pointing at it shows the rest."""
    short = " ".join(map(first_sense, token)).strip()
    return tag("small.en.meaning", short or "\N{NO-BREAK SPACE}", title=glossed(token))
