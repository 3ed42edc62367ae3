"""The words on which poets ended their lines in a rhyme. It needs neither a poem nor a model."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from poetry_core.corpus.phrases import Use, codes_of, counts_of
from poetry_core.poem.script import typed
from poetry_core.prosody import books
from poetry_core.text import Text, require_range
from poetry_core.writing.parallels import MOST_WORDS, OFFERED

_COMMON_CHARACTERS = 2000  # a usual ending starts with one of these
_FOR_EACH_RHYME_CHARACTER = 2


class Ending(NamedTuple):
    word: str
    uses: int  # Tang and Song lines that end on it


def endings(rhyme: str, book: str = "pingshui", count: int = OFFERED) -> list[Ending]:
    """`rhyme` is a group, or a character in it. Commonest first, and few on any one character."""
    require_range(Text("The number of words", "词数"), count, 1, MOST_WORDS)
    rhymes = books.book(book)
    mates = "".join(map(rhymes.mates, rhymes.find(typed(rhyme))))
    firsts = "".join(rhymes.table)[:_COMMON_CHARACTERS]
    found: Counter[str] = Counter()
    for last in mates:
        uses = counts_of(Use.ENDING, codes_of(firsts), codes_of(last))
        for index in np.argsort(-uses, kind="stable")[:_FOR_EACH_RHYME_CHARACTER]:
            found[firsts[index] + last] = int(uses[index])
    return [Ending(word, uses) for word, uses in found.most_common(count) if uses]
