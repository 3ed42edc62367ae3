"""A trained model: a network with its vocabulary and its past."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress, zip_longest

import torch
from torch import Tensor

from poetry_core.modelfile.fingerprint import Bits, find_copies
from poetry_core.modelfile.history import Run
from poetry_core.models.base import LanguageModel, log_probabilities
from poetry_core.models.batch import Batch, group_by_length, make_batch
from poetry_core.models.config import NetworkConfig
from poetry_core.models.places import chunks
from poetry_core.models.vocabulary import BLANK, Vocabulary, frequencies_of
from poetry_core.poem.record import Poem
from poetry_core.text import InputError

_SCORED_AT_ONCE = 256  # characters; their logits then stay in the processor's cache


@dataclass(frozen=True)
class Theme:
    """What one of a poet's poems is about."""

    title: str
    words: tuple[str, ...]  # the most telling first


@dataclass(frozen=True)
class Style:
    """What a fine-tune found in a poet's own poems, for the writer to lean on."""

    themes: tuple[Theme, ...]
    lift: Tensor  # [vocabulary]: how much more than usual the poet uses each character, in nats

    @property
    def words(self) -> list[str]:
        """Each theme's first word, then each one's second…"""
        ranks = zip_longest(*(theme.words for theme in self.themes))
        return list(dict.fromkeys(word for rank in ranks for word in rank if word))


def _lines_of(poem: Poem | Sequence[str]) -> Sequence[str]:
    lines = poem.lines if isinstance(poem, Poem) else poem
    if isinstance(lines, str) or not lines or not all(lines):
        raise InputError(
            'Give a list of poems, each a list of lines, such as [["白日依山尽", "黄河入海流"]].',
            '请给出诗的列表，每首诗是句子的列表，例如 [["白日依山尽", "黄河入海流"]]。',
        )
    return lines


@dataclass(eq=False)
class Model:
    network: LanguageModel
    vocabulary: Vocabulary
    counts: Tensor  # [vocabulary]: how often each character was in the training poems
    openings: str  # the commonest first characters, commonest first
    fingerprints: list[Bits] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    # [frames, commonest characters, embedding]: the last run's vectors as they changed
    frames: Tensor = field(default_factory=lambda: torch.zeros(0, 0, 0))
    frame_steps: list[int] = field(default_factory=list)
    style: Style | None = None

    def __repr__(self) -> str:
        config, characters = self.config, len(self.vocabulary.characters)
        result = f", held-out perplexity {self.runs[-1].perplexity:.1f}" if self.runs else ""
        return f"<Model {config.arch}, {characters:,} characters{result}>"

    @property
    def config(self) -> NetworkConfig:
        return self.network.config

    @property
    def frequencies(self) -> Tensor:
        return frequencies_of(self.counts)

    def copies(self, lines: Sequence[str]) -> list[bool]:
        """For each line, whether it was among the training poems."""
        return find_copies(self.fingerprints, lines)

    def _recited_positions(self, text: str) -> set[int]:
        """Those within training lines that follow one another. A fingerprint is sometimes wrong,
        so among this many spans a lone match proves little."""
        spans = [range(at, at + size) for size in (5, 7) for at in range(len(text) - size + 1)]
        matches = list(compress(spans, self.copies([text[s.start : s.stop] for s in spans])))
        starts, stops = {span.start for span in matches}, {span.stop for span in matches}
        return {at for span in matches if span.start in stops or span.stop in starts for at in span}

    def recites(self, lines: Sequence[str]) -> list[bool]:
        """For each line of one poem, whether it is copied. A textbook network knows nothing of lines,
        so its copies start anywhere: a line counts if most of it lies within training lines."""
        if not self.config.plain:
            return self.copies(lines)
        covered = self._recited_positions("".join(lines))
        recited, start = [], 0
        for line, is_copy in zip(lines, self.copies(lines), strict=True):
            inside = covered.intersection(range(start, start + len(line)))
            recited.append(is_copy or 2 * len(inside) > len(line))
            start += len(line)
        return recited

    def has_read(self, poem: Poem) -> bool:
        return 2 * sum(self.copies(poem.lines)) > len(poem.lines)

    @torch.no_grad()
    def logprobs(self, batch: Batch) -> Tensor:
        """[poems, length]: the natural log of each character's probability; 0 at blanks."""
        batch = batch.to(self.network.device)
        logprobs = log_probabilities(self.network(batch).float())
        written = logprobs.gather(2, batch.tokens[..., None])[..., 0]
        return written.masked_fill(batch.tokens == BLANK, 0).cpu()

    def score(self, poems: Sequence[Poem | Sequence[str]]) -> list[list[float | None]]:
        """Each character's log probability given only the form and the characters before it;
        None where the character is unknown."""
        owners, pieces = [], []  # a long poem is read in several pieces
        for index, poem in enumerate(poems):
            for piece in chunks(_lines_of(poem)):
                owners.append(index)
                pieces.append(piece)
        lengths = [sum(map(len, piece)) for piece in pieces]
        scored: dict[int, list[float | None]] = {}
        for group in group_by_length(lengths, _SCORED_AT_ONCE):
            batch = make_batch([pieces[at] for at in group], self.vocabulary)
            logprobs, known = self.logprobs(batch).tolist(), (batch.tokens != BLANK).tolist()
            for row, at in enumerate(group):
                scored[at] = [
                    logprobs[row][n] if known[row][n] else None for n in range(lengths[at])
                ]
        results: list[list[float | None]] = [[] for _ in poems]
        for at, index in enumerate(owners):
            results[index] += scored[at]
        return results

    def loss(self, poems: Sequence[Poem | Sequence[str]]) -> float:
        """Mean surprise, in nats, at each known character after a poem's first."""
        values = [value for row in self.score(poems) for value in row[1:] if value is not None]
        return -sum(values) / max(len(values), 1)
