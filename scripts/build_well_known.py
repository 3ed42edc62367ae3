"""Build data/well-known.tsv: the corpora's copy of each poem in three school anthologies, and of
each starter poem. Searches list them first, and find them with no download.

python scripts/build_well_known.py chinese-poetry-2.0.1.tgz
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from benchmarks.material import member, parser
from poetry_core.corpus.download import get
from poetry_core.corpus.store import save_poems
from poetry_core.poem.record import Poem
from poetry_core.poem.script import HAN, simplified
from poetry_core.precedents.catalogue import WELL_KNOWN

# 全唐诗 repeats songs under headings such as 杂曲歌辞, which are no part of a title.
SECTION = re.compile(r"^\w\w[歌曲]辞 ")


def poems_in(book: Any) -> Iterator[Poem]:
    """The books nest their chapters to different depths."""
    if isinstance(book, list):
        for part in book:
            yield from poems_in(part)
    elif "content" in book:
        yield from poems_in(book["content"])
    else:
        lines = re.findall(f"[{HAN}]+", simplified(str(book["paragraphs"])))
        title, author = (simplified(book.get(key, "")) for key in ("chapter", "author"))
        yield Poem(tuple(lines), title=title, author=author)


class Copies:
    def __init__(self, corpus: list[Poem], wanted: list[Poem]) -> None:
        self.corpus, self.holders = corpus, defaultdict(list)
        self.taken: set[int] = set()  # so that a poem in two books is chosen once
        lines = {line for poem in wanted for line in poem.lines}
        for number, poem in enumerate(corpus):
            for line in lines.intersection(poem.lines):
                self.holders[line].append(number)

    def of(self, poems: list[Poem]) -> Iterator[tuple[int, Poem]]:
        """Each poem that the corpus has, with the number of the copy that is most like it."""
        for poem in poems:
            shared = Counter(n for line in set(poem.lines) for n in self.holders[line])
            alike = [
                number
                for number, lines in shared.most_common()
                if 2 * lines >= max(len(poem.lines), len(self.corpus[number].lines))
            ]
            if alike:
                number = max(alike, key=self.taken.__contains__)
                self.taken.add(number)
                yield number, poem


if __name__ == "__main__":
    archive = parser(__doc__).parse_args().archive
    tang, thousand, ci = (
        list(poems_in(member(archive, name)))
        for name in ("tangshisanbaishou.json", "qianjiashi.json", "宋词三百首.json")
    )
    starter, corpus = get("starter"), get("tang") + get("song") + get("ci")
    copies = Copies(corpus, tang + thousand + ci + starter)
    chosen = {number: corpus[number] for number, _ in copies.of(tang + thousand + ci + starter)}
    for number, poem in copies.of(tang):  # where 全唐诗 credits a poem twice, this book decides
        chosen[number] = chosen[number]._replace(title=poem.title, author=poem.author)
    for number, poem in copies.of(starter):  # the text that people remember
        chosen[number] = chosen[number]._replace(lines=poem.lines, stops=poem.stops)
    poems = [chosen[number] for number in sorted(chosen)]
    save_poems((poem._replace(title=SECTION.sub("", poem.title)) for poem in poems), WELL_KNOWN)
