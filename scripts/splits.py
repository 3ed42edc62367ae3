"""The poems that every published figure is measured on, and that no shipped model has read."""

from collections.abc import Sequence

from poetry_core.corpus.duplicates import find_duplicates
from poetry_core.poem.record import Poem

_ONE_IN = 50


def is_test(poem: Poem) -> bool:
    return poem.lot % _ONE_IN == 0


def is_held_out(poem: Poem) -> bool:
    """One ci in five is kept out of the tune patterns, to check them on."""
    return poem.lot % 5 == 0


def split_off_test(poems: Sequence[Poem]) -> tuple[list[Poem], list[Poem]]:
    """The poems to train on, and the one in fifty to test on. A poem that repeats a test poem, or
    shares two lines with the test poems, is in neither."""
    test = [poem for poem in poems if is_test(poem)]
    ordered = test + [poem for poem in poems if not is_test(poem)]
    repeats = find_duplicates(ordered)
    lines = {line for poem in test for line in poem.lines if len(line) > 3}
    kept = [poem for index, poem in enumerate(ordered) if index not in repeats]
    training = [
        poem for poem in kept if not is_test(poem) and len(lines.intersection(poem.lines)) < 2
    ]
    return training, [poem for poem in kept if is_test(poem)]
