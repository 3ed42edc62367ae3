"""Words that answer a word across a couplet (对仗), as 清风 answers 明月. The counts come from the
middle couplets of 律诗 (scripts/build_parallel_words.py), so no model or download is needed."""

import math
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from poetry_core.corpus import phrases
from poetry_core.corpus.phrases import Use
from poetry_core.paths import DATA
from poetry_core.poem.script import han_only, typed
from poetry_core.prosody.books import book
from poetry_core.text import InputError, Text, require_range

PARALLELS = DATA / "parallel-words.tsv"
LONGEST_WORD = 3
OFFERED = 12  # words in a list, unless more are asked for
MOST_WORDS = 100
_SAME_TONE = 2.0  # nats: the two words' last characters should differ in tone


class Parallel(NamedTuple):
    word: str
    paired: int  # couplets that set it against the word asked about; 0 if it is only put together
    uses: int  # in all Tang and Song verse; three characters are counted at a line's end


@cache
def _rows() -> dict[str, str]:
    rows = PARALLELS.read_text(encoding="utf-8").splitlines()
    return dict(row.split("\t") for row in rows)


def _partners(word: str) -> dict[str, int]:
    """Commonest first. A cell is a word and its count: 清风74."""
    size = len(word)
    return {cell[:size]: int(cell[size:]) for cell in _rows().get(word, "").split()}


def _use(word: str) -> Use:
    return Use.ENDING if len(word) == LONGEST_WORD else Use.ANYWHERE


def _doublings(word: str) -> list[int]:
    """萧萧 and 滚滚 give the same list, and 明月 another."""
    return [word.index(character) for character in word]


def _put_together(word: str) -> list[str]:
    """Real words in which each character answers the one that it faces, likeliest first."""
    options = [_partners(character) for character in word]
    made = ["".join(characters) for characters in product(*options)]
    if not made:
        return []
    codes = phrases.codes_of("".join(made)).reshape(len(made), -1)
    uses = phrases.counts_of(_use(word), *codes.T)
    tones = book("pingshui").tones(word[-1], usual_only=True)
    merits = {}
    for index in np.flatnonzero(uses):
        other = made[index]
        if set(other) & set(word) or _doublings(other) != _doublings(word):
            continue
        facing = sum(math.log(times[c]) for c, times in zip(other, options, strict=True))
        same_tone = book("pingshui").tones(other[-1], usual_only=True) == tones
        merits[other] = facing + math.log(uses[index]) / 2 - _SAME_TONE * same_tone
    return sorted(merits, key=merits.__getitem__, reverse=True)


def parallels(word: str, count: int = OFFERED) -> list[Parallel]:
    """Those that poets paired with `word` come first, and then those that are put together."""
    word = typed(word)
    if han_only(word) != word or not 1 <= len(word) <= LONGEST_WORD:
        raise InputError(
            "Give a word of one to three Chinese characters, such as 明月.",
            "请输入一至三个汉字，如“明月”。",
        )
    require_range(Text("The number of words", "词数"), count, 1, MOST_WORDS)
    paired = _partners(word)
    others = list(dict.fromkeys([*paired, *_put_together(word)]))[:count]
    found = []
    for other in others:
        times = paired.get(other, 0)
        # The table of phrases leaves out the rarest, which a couplet or two may still have.
        found.append(Parallel(other, times, max(phrases.count(other, _use(word)), times)))
    return found
