"""What the shipped model reads, and when. It reads widely, then finishes on the verse that it will
most often be asked to write. Verse for birthdays, weddings and mourning stays in to the end."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from poetry_core.models.config import PLAIN_MANNER
from poetry_core.models.places import chunks
from poetry_core.poem.record import FORM_OF_SHAPE, Poem

# Poems drawn from each shelf for one round: early and late in the run's first leg, then early and
# late in each further leg.
MIX = {
    "tang": (1750, 3900, 1350, 4000),
    "tang other": (350, 400, 400, 350),
    "song": (5200, 2700, 6000, 3800),
    "song other": (500, 120, 330, 80),
    "ci": (600, 700, 520, 620),
    "occasional": (420, 420, 380, 380),
    "sermon": (80, 20, 40, 10),
    "inventive": (0, 3200, 250, 250),
    "conventional": (0, 0, 0, 4200),
}
TEACHING = Path(__file__).with_name("teaching")
LATE_FROM = 0.72, 0.55  # shares of the first leg, and of a further one
_OCCASIONAL = re.compile("[挽寿贺庆悼哭婚]|生[日辰朝子]|新居|催妆")
_SERMON = re.compile("[偈颂赞]|帖子|乐章|郊庙|致语|^句$")


def teaching_poems() -> list[Poem]:
    """Model-written poems on what people ask for today, which the old poets seldom wrote about.
    Each stays on its subject, and the model learns them as a manner of their own. The inventive
    ones bring words; the conventional ones are simple enough for a small model to imitate."""
    poems = []
    for path in sorted(TEACHING.glob("*.tsv")):
        for row in path.read_text(encoding="utf-8").splitlines():
            title, lines = row.split("\t")
            poems.append(Poem(tuple(lines.split()), title, author=path.stem, era=PLAIN_MANNER))
    return poems


def shelf_of(poem: Poem) -> str:
    if poem.era == PLAIN_MANNER:
        return poem.author
    if poem.era == "ci":
        return "ci"
    if _SERMON.search(poem.title):
        return "sermon"
    if poem.shape not in FORM_OF_SHAPE:
        return f"{poem.era} other"
    return "occasional" if poem.era == "song" and _OCCASIONAL.search(poem.title) else poem.era


class Shelves:
    """Reads each shelf through before it repeats any poem on it. `taken` is its whole state."""

    def __init__(self, poems: Sequence[Poem]) -> None:
        self.poems: dict[str, list[Poem]] = {name: [] for name in MIX}
        for poem in poems:
            self.poems[shelf_of(poem)].append(poem)
        self.taken = dict.fromkeys(MIX, 0)

    def _take(self, name: str, count: int) -> list[Poem]:
        shelf, drawn = self.poems[name], []
        while shelf and len(drawn) < count:
            passes, start = divmod(self.taken[name], len(shelf))
            order = np.random.default_rng(passes).permutation(len(shelf))
            chosen = order[start : start + count - len(drawn)]
            drawn += [shelf[index] for index in chosen]
            self.taken[name] += len(chosen)
        return drawn

    def next_round(self, leg: int, progress: float) -> list[Poem]:
        """Poems, the long ones in pieces that a network can read."""
        is_further = leg > 0
        stage = 2 * is_further + (progress >= LATE_FROM[is_further])
        drawn = [poem for name, counts in MIX.items() for poem in self._take(name, counts[stage])]
        return [poem._replace(lines=lines) for poem in drawn for lines in chunks(poem.lines)]
