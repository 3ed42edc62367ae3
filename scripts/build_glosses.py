"""Build data/glosses.tsv: a short English gloss for each character of the corpora, commonest first.

    python scripts/build_glosses.py UNIHAN

UNIHAN is a folder with Unihan_Variants.txt.bz2 and Unihan_Readings.txt.bz2 (Debian's unicode-data).
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from poetry_core.corpus.download import CORPORA, fetch, folder
from poetry_core.corpus.store import iterate_poems
from poetry_core.paths import write_text
from poetry_core.poem.glosses import GLOSSES
from poetry_core.poem.script import is_han, simplified
from scripts.build_rhymes import unihan

VERSE_SENSES = Path(__file__).with_name("verse_senses.txt")
LONGEST = 32  # letters; a first sense alone may have twice as many
SENSES = 3
SYNONYMS = 2  # in each sense
USUAL_SHARE = 0.15  # of a simplified character's uses, for a traditional one to lend it a sense

# Unihan 15 marks Cantonese, Japanese, Korean and Vietnamese senses in these ways.
OTHER_LANGUAGE = re.compile(r"\((Cant\.?|J|K|V|Viet\.?|Japanese)\)")
# What is left of a cross-reference once its code point has become a mark.
REFERENCE = re.compile(r"^.*(same as|variant|form of|used for|interchangeable|simp)[^#]*#[ #,]*")
NOT_A_MEANING = re.compile(
    r"surname|radical|rad\.|[A-Z]\w+ species$|same as|variant|form of|simplified|translit|phonetic|numerary|classifier"
    r"|prefix|suffix|element \d|kwukyel|terrestrial branch|heavenly stem|abbr|(family|place|person's|personal) name|1/2|#|-$|^-",
    re.IGNORECASE,
)


def senses_of(definition: str) -> list[list[str]]:
    """Each sense is a list of synonyms."""
    definition = OTHER_LANGUAGE.split(definition)[0]
    definition = re.sub(r"\([^()]*\)|\[[^]]*\]", "", definition)
    definition = re.sub(r"U\+[0-9A-F]+|[\u2e80-\U0003ffff]+", "#", definition)
    senses = []
    for sense in definition.split(";"):
        synonyms = []
        for words in REFERENCE.sub("", sense).split(","):
            words = " ".join(words.split()).strip(" .:'\"“”()")
            words = re.sub("^(to be|to|an?) (?=.)", "", words)
            if words and len(words) <= 2 * LONGEST and not NOT_A_MEANING.search(words):
                synonyms.append(words)
        if synonyms:
            senses.append(synonyms)
    return senses


def shorten(senses: list[list[str]]) -> str:
    """The first word of each early sense, and then second words, while there is room."""
    kept: list[list[str]] = [[] for _ in senses[:SENSES]]
    used: list[str] = []
    for rank in range(SYNONYMS):
        for chosen, synonyms in zip(kept, senses, strict=False):
            if rank >= len(synonyms) or synonyms[rank] in used or (rank and not chosen):
                continue
            if not used or len(", ".join([*used, synonyms[rank]])) <= LONGEST:
                chosen.append(synonyms[rank])
                used.append(synonyms[rank])
    return "; ".join(", ".join(chosen) for chosen in kept if chosen)


def count_characters(texts: Iterable[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for text in texts:
        counts.update(text)
    return Counter({c: count for c, count in counts.items() if is_han(c)})


def spellings_in_verse() -> dict[str, list[str]]:
    """The traditional characters that each simplified one usually stands for, commonest first. So
    几 is glossed as 幾, "how many", and not as "small table"."""
    files = sorted((folder() / "raw").glob("poet.tang.*.json"))
    counts = count_characters(path.read_text(encoding="utf-8") for path in files)
    spellings = defaultdict(list)
    for character, _ in counts.most_common():
        spellings[simplified(character)].append(character)
    for options in spellings.values():
        fewest = USUAL_SHARE * sum(counts[option] for option in options)
        options[:] = [option for option in options if counts[option] >= fewest]
    return spellings


def variants(unihan_folder: Path) -> dict[str, list[str]]:
    found = defaultdict(list)
    for values in unihan(unihan_folder, "Variants").values():
        for character, value in values.items():
            found[character] += [chr(int(code, 16)) for code in re.findall(r"U\+(\w+)", value)]
    return found


def verse_senses() -> dict[str, str]:
    rows = VERSE_SENSES.read_text(encoding="utf-8").splitlines()
    return dict(row.split("\t") for row in rows if row[0] != "#")


def build(unihan_folder: Path) -> None:
    counts = count_characters(poem.text for name in CORPORA for poem in iterate_poems(fetch(name)))
    definitions = defaultdict(str, unihan(unihan_folder, "Readings")["kDefinition"])
    spellings, others, corrected = spellings_in_verse(), variants(unihan_folder), verse_senses()

    def gloss(character: str) -> str:
        usual = [senses_of(definitions[spelling]) for spelling in spellings.get(character, ())]
        first_senses = [senses[0] for senses in usual if senses]
        later_senses = [sense for senses in usual for sense in senses[1:]]
        options = [first_senses + later_senses]
        options += [senses_of(definitions[other]) for other in (character, *others[character])]
        return corrected.get(character) or shorten(next(filter(None, options), []))

    glosses = {character: gloss(character) for character, _ in counts.most_common()}
    write_text(GLOSSES, "".join(f"{c}\t{text}\n" for c, text in glosses.items() if text))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("unihan", type=Path)
    build(parser.parse_args().unihan)
