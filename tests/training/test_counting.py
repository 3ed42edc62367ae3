"""What a run counts before its first step, against plain ways of counting it."""

from collections import Counter
from itertools import pairwise

import torch
from conftest import patchwork

from poetry_core.modelfile.file import load_model, save_model
from poetry_core.models.config import NetworkConfig
from poetry_core.models.followers import COUNTED, Followers, count_followers
from poetry_core.models.vocabulary import BLANK, Vocabulary
from poetry_core.poem.record import Poem
from poetry_core.training.data import Data
from poetry_core.training.loop import Training
from poetry_core.training.neighbours import _across_couplets, counted_vectors
from poetry_core.training.plan import make_plan
from poetry_core.training.recipe import Recipe
from poetry_core.training.start import starting_model


def test_a_long_text_is_counted_and_encoded_whole(starter):
    text = "".join(poem.text for poem in starter) * 50 + "𠮷"
    vocabulary, counts = Vocabulary.count(text), Counter(text)
    assert [counts[c] for c in vocabulary.characters] == sorted(counts.values(), reverse=True)
    assert "".join(map(vocabulary.character, vocabulary.encode(text).tolist())) == text


def test_followers_are_counted_within_lines(starter):
    data = Data(starter, None, ())
    keys, counts = count_followers(data.tokens, data.line_starts)
    lines = ([BLANK, *map(data.vocabulary.id, line)] for line in data.lines)
    plainly = Counter(a * COUNTED + b for line in lines for a, b in pairwise(line))
    assert dict(zip(keys.tolist(), counts.tolist(), strict=True)) == plainly


def test_pairs_with_a_gap_are_counted_within_lines_too(starter):
    data = Data(starter, None, ())
    keys, counts = count_followers(data.tokens, data.line_starts, gaps=2)
    plainly = Counter()
    for line in data.lines:
        ids = [BLANK, BLANK, *map(data.vocabulary.id, line)]
        for two_back, one_back, second in zip(ids, ids[1:], ids[2:], strict=False):
            plainly[one_back * COUNTED + second] += 1
            plainly[(COUNTED + two_back) * COUNTED + second] += 1
    assert list(zip(keys.tolist(), counts.tolist(), strict=True)) == sorted(plainly.items())


def test_a_character_is_favoured_two_after_the_one_that_it_was_counted_with(starter, tmp_path):
    poems = [Poem((f"白{between}飞", f"青{between}落")) for between in "云鸟鹭雪花鸥雁燕蝶絮" * 5]
    data = Data([*poems, *starter], None, ())
    model = starting_model(data, NetworkConfig(gaps=2), None, random_start=True)
    save_model(model, tmp_path / "model.safetensors")
    flies, falls = load_model(tmp_path / "model.safetensors").score([["白山飞"], ["白山落"]])
    assert flies[2] > falls[2] + 1


def test_only_a_large_corpus_and_time_to_count_it_bring_a_second_table():
    runs = [(60, 20_000), (60, 10**6), (0.5, 10**6), (2, 10**7), (60, 10**7)]
    gaps = [make_plan(Recipe(seconds=seconds), size).config.gaps for seconds, size in runs]
    assert gaps == [1, 2, 1, 1, 2]


def test_a_fine_tune_adds_its_counts_to_both_tables(starter):
    old, new = Data(starter[::2], None, ()), starter[1::2]
    base = starting_model(old, NetworkConfig(gaps=2), None, random_start=True)
    tuned = Training(new, Recipe(steps=2), base=base, held_out=starter[:2]).finish()
    followers = tuned.network.followers
    has_gap = followers.keys >= COUNTED**2
    characters = sum(len(poem.text) for poem in starter)
    assert followers.counts[has_gap].sum() == followers.counts[~has_gap].sum() == characters


def test_a_pair_left_out_of_its_count_has_the_bonus_of_one_seen_once_less(starter):
    data = Data(patchwork(starter, 100), None, ())
    keys, counts = count_followers(data.tokens, data.line_starts)
    whole, less = (Followers(4, data.vocabulary.size) for _ in range(2))
    whole.set_counts(keys, counts)
    less.set_counts(keys, counts - 1)
    first, second = keys.long() // COUNTED, keys.long() % COUNTED
    left_out = whole._bonus_less_one(first, second).int()
    assert not left_out[counts == 1].any() and left_out.any()
    assert (left_out - less.table[first, second]).abs().max() <= 3  # twentieths of a nat


def test_only_couplets_of_even_length_answer_each_other():
    data = Data([Poem(("一二", "三四五", "天地", "雨风", "六七"))], None, ())
    upper, lower = _across_couplets(data.tokens.numpy(), data.line_lengths)
    spelled = ["".join(map(data.vocabulary.character, part)) for part in (upper, lower)]
    assert spelled == ["天地", "雨风"]


def test_characters_that_keep_the_same_company_start_alike(starter):
    poems = patchwork(starter, 600)
    twins = [Poem(tuple(line.replace("山", "岭") for line in poem.lines)) for poem in poems[::2]]
    data = Data(twins + poems[1::2], None, ())
    torch.manual_seed(0)
    vectors, number = counted_vectors(data, 32), data.vocabulary.id
    assert set((vectors @ vectors[number("山")]).topk(2).indices.tolist()) == {
        number("山"),
        number("岭"),
    }
