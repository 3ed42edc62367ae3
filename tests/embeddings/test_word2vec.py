import random

import numpy as np
import pytest
import torch

from poetry_core.embeddings.space import cosines
from poetry_core.embeddings.word2vec import Game, word2vec

both_games = pytest.mark.parametrize("skip_gram", [False, True])


@both_games
def test_tokens_that_keep_the_same_company_end_up_nearest(skip_gram):
    choose = random.Random(0).choice
    frames = [("春秋", "风雨", "来去"), ("青白", "山水", "高低")]
    lines = ["".join(map(choose, choose(frames))) for _ in range(300)]
    table = cosines(word2vec(lines, "春秋风雨来去青白山水高低", 2, skip_gram))
    np.fill_diagonal(table, -1)
    assert table.argmax(1).tolist() == [1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10]


@both_games
def test_a_seed_repeats_and_leaves_torchs_own_generator_alone(skip_gram):
    state = torch.get_rng_state()
    first, again, other = (
        word2vec(["甲乙丙"], "甲乙丙", 2, skip_gram, seed=seed) for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert torch.equal(state, torch.get_rng_state())


@both_games
def test_no_window_reaches_into_another_sentence_or_a_rare_token(skip_gram):
    """With no neighbour to learn from, the vectors are as they started, whatever the text."""
    one = word2vec(["甲", "乙", "丙稀"], "甲乙丙", 10, skip_gram)
    assert np.array_equal(one, word2vec(["丙", "甲", "甲", "乙"], "甲乙丙", 10, skip_gram))


def test_what_each_game_guesses():
    game = Game(5, torch.Generator())
    centres, neighbours = torch.tensor([1, 2]), torch.tensor([[2, 3], [0, 4]])
    guesses, answers = game.cbow(centres, neighbours)
    assert torch.allclose(guesses, torch.stack([game.inputs[2:4].mean(0), game.inputs[4]]))
    assert answers.tolist() == [1, 2]
    guesses, answers = game.skip_gram(centres, neighbours)
    assert torch.equal(guesses, game.inputs[[1, 1, 2]]) and answers.tolist() == [2, 3, 4]
