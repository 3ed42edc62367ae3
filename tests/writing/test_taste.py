import csv

from hypothesis import given
from hypothesis import strategies as st

from poetry_core.corpus import phrases
from poetry_core.corpus.phrases import Use
from poetry_core.poem.record import split_like
from poetry_core.writing.taste import places_in, taste
from poetry_core.writing.usage import pair_keys_of, usage_of
from scripts import train_taste

shapes = st.lists(st.integers(1, 8), min_size=1, max_size=5).map(tuple)


def worth(lines, own_words=()):
    text, shape = "".join(lines), tuple(map(len, lines))
    usage = usage_of([text], shape, len(text), pair_keys_of(own_words))
    return float(taste().worth(usage, places_in(shape))[0])


@given(shapes, st.data())
def test_usage_equals_looking_each_phrase_up(shape, data):
    size = sum(shape)
    text = data.draw(st.text("明月春风人不知𠮷", min_size=size, max_size=size))
    stop = data.draw(st.integers(1, size))
    pairs, last_three = [], []
    for line in split_like(text, shape):
        pairs += [0, *(phrases.count(line[at : at + 2]) for at in range(len(line) - 1))]
        last_three += [0] * (len(line) - 1)
        last_three += [phrases.count(line[-3:], Use.ENDING) if len(line) > 2 else 0]
    usage = usage_of([text], shape, stop, pair_keys_of([]))
    assert usage.pairs[0].tolist() == pairs[:stop]
    assert usage.last_three[0].tolist() == last_three[:stop]


def test_a_forced_ending_is_worth_less_than_a_real_one():
    opening = "送别江边柳色新"
    assert worth([opening, "万重烟水隔天尘"]) < worth([opening, "万重烟水隔红尘"])
    assert worth([opening, "春去草萋侵"]) < worth([opening, "春去草萋萋"])


def test_a_word_that_was_asked_for_is_not_held_against_a_poem():
    assert worth(["万重烟水隔天尘"], ["天尘"]) > worth(["万重烟水隔天尘"])


def test_training_learns_which_lines_a_reader_dislikes(shipped, monkeypatch):
    monkeypatch.setattr(train_taste, "PASSES", 30)
    with train_taste.RATINGS.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))[:128]
    poems = [train_taste.rated(row, shipped) for row in rows]
    learned = train_taste.train(poems, shipped)
    assert train_taste.agreement(learned, poems) > 0.5
    assert learned.rows[ord("月")] == shipped.vocabulary.id("月")
