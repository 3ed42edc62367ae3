import pytest
from hypothesis import given
from hypothesis import strategies as st

from poetry_core.corpus.store import load_poems, save_poems
from poetry_core.poem.record import Poem
from poetry_core.precedents import catalogue
from poetry_core.precedents.search import built_in_corpora, search
from poetry_core.text import InputError

WIND = Poem(("西风吹客衣", "日暮又西风", "故里西风里"), title="秋", author="甲")
UNRELATED = Poem(("日落在山西", "风来满小楼"), title="西风", author="西风")


@pytest.fixture
def corpus(tmp_path):
    def saved(*poems, name="poems"):
        save_poems(poems, tmp_path / name)
        return tmp_path / name

    return saved


def lines(page):
    return [found.line for found in page.precedents]


@pytest.mark.parametrize("phrase", ["西风", "西風", " “西风” ", "⻄风"])
def test_a_phrase_is_found_in_verse_alone_and_within_a_line(corpus, phrase):
    page = search(phrase, [corpus(UNRELATED, WIND)])
    assert lines(page) == list(WIND.lines) and page.total == 3
    assert page.precedents[1] == (WIND, 1, 3, 2)


@pytest.mark.parametrize(("place", "number"), [("start", 0), ("end", 1), (3, 2), (1, 0)])
def test_the_place_in_the_line_is_a_filter(corpus, place, number):
    page = search("西风", [corpus(WIND)], place=place)
    assert lines(page) == [WIND.lines[number]] and page.total == 1


@pytest.mark.parametrize("phrase", ["客衣，日暮", "西风吹客衣日暮又西风。"])
def test_a_long_or_punctuated_phrase_runs_across_lines(corpus, phrase):
    assert lines(search(phrase, [corpus(WIND)])) == ["西风吹客衣，日暮又西风"]


def test_a_line_is_shown_as_typed_and_the_spelling_asked_for_comes_first(corpus):
    dry = Poem(("露干花欲语",), typed=("露乾花欲語",))
    path = corpus(dry, Poem(("乾坤一草亭",)))
    assert lines(search("乾", [path])) == ["乾坤一草亭", "露乾花欲語"]


def test_known_poems_come_first_then_ones_own_and_a_copy_counts_once(corpus):
    moon = next(p for p in load_poems(catalogue.WELL_KNOWN) if p.lines[0] == "床前明月光")
    minor = Poem(("明月照小园",), author="无人知", era="tang")
    major = Poem(("明月照大江",), author="李白", era="tang")
    own = Poem(("明月照地铁",))
    files = [corpus(minor, major, moon), corpus(Poem(moon.lines), own, name="own")]
    poems = [found.poem for found in search("明月", files).precedents]
    assert poems == [moon, moon, own, major, minor]


def test_well_known_poems_are_found_with_their_credits_and_no_download():
    (found,) = search("白日依山盡", built_in_corpora()).precedents
    assert (found.title, found.poem.author) == ("登鹳雀楼", "王之涣")


@pytest.mark.parametrize("block_bytes", [10, catalogue.BLOCK_BYTES])
def test_a_changed_corpus_is_never_stale(corpus, monkeypatch, block_bytes):
    monkeypatch.setattr(catalogue, "BLOCK_BYTES", block_bytes)
    assert search("西风", [corpus(UNRELATED, WIND)]).total == 3
    assert lines(search("西风", [corpus(WIND, UNRELATED)])) == list(WIND.lines)
    assert search("西风", [corpus()]) == search("西风", []) == ([], 0)


LINES = st.text("山月𠀀□", min_size=1, max_size=6)


@given(
    st.lists(st.lists(LINES, min_size=1, max_size=3), max_size=8, unique_by=lambda p: p[0]),
    st.text("山月𠀀", min_size=1, max_size=3),
    st.sampled_from(["any", "start", "end", 2, 4]),
)
def test_the_pages_together_equal_a_plain_search(corpus, monkeypatch, poems, phrase, place):
    monkeypatch.setattr(catalogue, "BLOCK_BYTES", 60)
    path = corpus(*(Poem(tuple(poem), title=phrase) for poem in poems))

    def is_wanted(line):
        if isinstance(place, int):
            return line.startswith(phrase, place - 1)
        return {"any": line.count, "start": line.startswith, "end": line.endswith}[place](phrase)

    expected = [line for poem in poems for line in poem if is_wanted(line)]
    pages = [search(phrase, [path], place=place, count=8, skip=skip) for skip in (0, 8, 16)]
    assert [line for page in pages for line in lines(page)] == expected
    assert {page.total for page in pages} == {len(expected)}


@pytest.mark.parametrize(
    ("phrase", "how"),
    [
        ("", {}),
        ("，", {}),
        ("west 风", {}),
        ("风" * 61, {}),
        ("风", {"place": "middle"}),
        ("风", {"place": 0}),
        ("风", {"count": 0}),
        ("风", {"skip": -1}),
    ],
)
def test_a_bad_search_is_refused(corpus, phrase, how):
    with pytest.raises(InputError):
        search(phrase, [corpus(WIND)], **how)
