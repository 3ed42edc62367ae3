"""Where the words of a line of verse lie. Metre says more about that than a modern dictionary does."""

# Characters that join a line together, and say nothing of its subject.
EMPTY_WORDS = frozenset("不无何有一如未自相是为更已欲可与谁莫亦此之能应须还犹却便但只又皆")


def word_starts(length: int) -> list[int]:
    """The columns at which a word of two characters may start: in twos from the line's start, and
    either way in its last three (明月/来/相照, 独钓/寒江/雪)."""
    return sorted({*range(0, length - 1, 2), length - 2}) if length > 1 else []


def words_of(line: str) -> list[str]:
    return [line[start : start + 2] for start in word_starts(len(line))]
