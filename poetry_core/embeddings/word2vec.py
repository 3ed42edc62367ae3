"""word2vec (Mikolov and others, 2013): vectors that are learned by playing a guessing game.

In CBOW, a token's neighbours together guess the token. In skip-gram, the token guesses each of its
neighbours. Either way a guess is a vector, and it should lie along the right answer's vector and
away from those of a few tokens drawn at random (negative sampling). Tokens that keep the same
company make the same guesses, so their vectors end up alike.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, logsigmoid

from poetry_core.embeddings.space import Floats

DIMENSIONS = 100
_GAP = 0  # the id of what lies between sentences, and of a token too rare to have a vector
_DRAWN = 32  # wrong answers; a batch shares them, so that one product of matrices scores them all
_NEGATIVES = 5  # together they weigh as much as this many right answers
_LEARNING_RATE = 0.04
_BATCH = 2048  # places in the text
_PASSES = 2
_FEWEST_STEPS = 60  # so a small text gets more passes


class Game:
    """Each token has two vectors: one to guess with, which we keep, and one to be guessed by."""

    def __init__(self, size: int, generator: torch.Generator) -> None:
        self.inputs = torch.randn(size, DIMENSIONS, generator=generator) / DIMENSIONS
        self.outputs = torch.zeros(size, DIMENSIONS)
        self._tables = [self.inputs.requires_grad_(), self.outputs.requires_grad_()]
        self._squares = [torch.full((size, 1), 1e-8) for _ in self._tables]

    def cbow(self, centres: Tensor, neighbours: Tensor) -> tuple[Tensor, Tensor]:
        """Guesses and their answers. `centres` is [batch]; `neighbours` is [batch, 2 * window]."""
        return embedding_bag(neighbours, self.inputs, mode="mean", padding_idx=_GAP), centres

    def skip_gram(self, centres: Tensor, neighbours: Tensor) -> tuple[Tensor, Tensor]:
        rows, columns = torch.where(neighbours != _GAP)
        return self.inputs.index_select(0, centres[rows]), neighbours[rows, columns]

    def loss(self, guesses: Tensor, answers: Tensor, wrong_answers: Tensor) -> Tensor:
        right = (guesses * self.outputs.index_select(0, answers)).sum(1)  # [guesses]
        wrong = guesses @ self.outputs.index_select(0, wrong_answers).T  # [guesses, drawn]
        return -(logsigmoid(right) + _NEGATIVES * logsigmoid(-wrong).mean(1)).sum()

    def learn(self, loss: Tensor) -> None:
        """Adagrad: the more a token has been corrected, the less it moves. So rare ones learn fast."""
        gradients = torch.autograd.grad(loss, self._tables)
        with torch.no_grad():
            for table, squares, gradient in zip(
                self._tables, self._squares, gradients, strict=True
            ):
                squares += gradient.norm(dim=1, keepdim=True).square() / DIMENSIONS
                table.addcmul_(gradient, squares.rsqrt(), value=-_LEARNING_RATE)


def _as_ids(sentences: Sequence[Sequence[str]], tokens: Sequence[str], window: int) -> Tensor:
    """The whole text in one row, with gaps so wide that no window spans two sentences."""
    ids = {token: number for number, token in enumerate(tokens, start=1)}
    text = [_GAP] * window
    for sentence in sentences:
        text += [ids.get(token, _GAP) for token in sentence]
        text += [_GAP] * window
    return torch.tensor(text)


def word2vec(
    sentences: Sequence[Sequence[str]],
    tokens: Sequence[str],
    window: int,
    skip_gram: bool,
    progress: Callable[[float], object] = lambda _: None,
    seed: int = 0,
) -> Floats:
    """A vector for each of `tokens`."""
    generator = torch.Generator().manual_seed(seed)
    game = Game(len(tokens) + 1, generator)
    play = game.skip_gram if skip_gram else game.cbow

    text = _as_ids(sentences, tokens, window)
    (places,) = torch.where(text != _GAP)
    offsets = torch.tensor([offset for offset in range(-window, window + 1) if offset != 0])
    # Common tokens are drawn as wrong answers more often, but less than in proportion.
    chances = torch.bincount(text[places]) ** 0.75

    batch = min(_BATCH, len(places))
    steps = max(_PASSES * len(places) // batch, _FEWEST_STEPS)
    for step in range(steps):
        progress(step / steps)
        chosen = places[torch.randint(len(places), [batch], generator=generator)]
        # Each looks a random distance around it, so that near neighbours count for more.
        reach = torch.randint(1, window + 1, [batch, 1], generator=generator)
        neighbours = torch.where(offsets.abs() <= reach, text[chosen[:, None] + offsets], _GAP)
        guesses, answers = play(text[chosen], neighbours)
        wrong_answers = torch.multinomial(chances, _DRAWN, replacement=True, generator=generator)
        game.learn(game.loss(guesses, answers, wrong_answers))

    vectors = game.inputs.detach()[1:]
    # On a small text they all lean one way, and every cosine would be near 1.
    return (vectors - vectors.mean(0)).numpy()
