"""A set of tokens with a vector each, and the questions that can be asked of it."""

import io
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import numpy.typing as npt

from poetry_core.poem.glosses import token_for
from poetry_core.poem.script import han_only, typed
from poetry_core.prosody.books import book
from poetry_core.text import InputError, Text, require_range

if TYPE_CHECKING:
    from poetry_core.modelfile.model import Model

Floats = npt.NDArray[np.float32]


class Neighbour(NamedTuple):
    token: str
    cosine: float


def unit(vectors: Floats) -> Floats:
    """Each vector scaled to length 1. A zero vector stays zero, so its cosines are 0."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def cosines(vectors: Floats) -> Floats:
    table: Floats = np.clip(unit(vectors) @ unit(vectors).T, -1, 1)
    return table


@dataclass(eq=False)
class Space:
    tokens: list[str]  # commonest first
    vectors: Floats  # [tokens, dimensions]
    counts: list[int]
    maps: dict[tuple[object, ...], Floats] = field(default_factory=dict)  # slow projections

    @classmethod
    def of(cls, model: "Model", raw: bool = False) -> "Space":
        counts = model.counts[1:].numpy()
        order = np.argsort(-counts, kind="stable")
        tokens = [model.vocabulary.characters[at] for at in order]
        table = cls(tokens, model.network.vectors()[1:].numpy()[order], counts[order].tolist())
        return table if raw else table.for_meaning()

    def for_meaning(self) -> "Space":
        """The same vectors through one linear map that brings meaning forward. A poet's table is
        partly about sound, which keeps 朝 away from 暮, and its weak directions are mostly noise.
        So each direction is scaled by its spread, and the one from 仄 to 平 is taken out."""
        weights = np.sqrt(np.array(self.counts) + 1.0)
        weights /= weights.sum()
        centred = self.vectors - weights @ self.vectors
        variances, axes = np.linalg.eigh((centred.T * weights) @ centred)
        scaled = centred @ (axes * np.sqrt(variances.clip(min=0))) @ axes.T
        heard = (book("pingshui").tones(token[-1], usual_only=True) for token in self.tokens)
        tone = unit((weights * [(True in tones) - (False in tones) for tones in heard]) @ scaled)
        vectors = scaled - np.outer(scaled @ tone, tone)
        return Space(self.tokens, vectors.astype(np.float32), self.counts)

    @cached_property
    def index(self) -> dict[str, int]:
        return {token: row for row, token in enumerate(self.tokens)}

    @cached_property
    def units(self) -> Floats:
        return unit(self.vectors)

    def words(self, text: str) -> list[str]:
        """What is typed between spaces or commas. An English word becomes the token that means it."""
        found = []
        for word in re.findall(r"\w+", typed(text)):
            with suppress(InputError):  # it stays as typed, and is later named as having no vector
                word = token_for(word, self.index)
            found.append(word)
        return found

    def split(self, text: str) -> list[str]:
        """The tokens that a person means: the words, or else each of their characters."""
        by_word = any(len(token) > 1 for token in self.tokens[:500])
        tokens: list[str] = []
        for word in self.words(text):
            tokens += [word] if by_word or not han_only(word) else word
        return tokens

    def place(self, word: str) -> Floats | None:
        """A token's direction or, for any other word, the mean of its characters'. None if unknown."""
        tokens = [word] if word in self.index else list(han_only(word))
        if not tokens or not all(token in self.index for token in tokens):
            return None
        mean: Floats = self.units[self.rows(tokens)].mean(0)
        return mean

    def rows(self, tokens: Sequence[str]) -> list[int]:
        if unknown := [token or "“”" for token in dict.fromkeys(tokens) if token not in self.index]:
            inside = [part for part in dict.fromkeys("".join(unknown)) if part in self.index]
            names, some = " ".join(unknown)[:60], " ".join((inside or self.tokens)[:5])
            raise InputError(
                f"There is no vector for {names}. These have one: {some}.",
                f"没有“{names}”的向量。可以试试：{some}。",
            )
        return [self.index[token] for token in tokens]

    def _nearest(self, direction: Floats, count: int, besides: Sequence[int]) -> list[Neighbour]:
        require_range(Text("The number of neighbours", "近邻个数"), count, 1, 10**6)
        scores = self.units @ unit(direction)
        order = np.argsort(-scores, kind="stable")[: count + len(besides)].tolist()
        return [
            Neighbour(self.tokens[row], float(scores[row])) for row in order if row not in besides
        ][:count]

    def neighbours(self, token: str, count: int = 10) -> list[Neighbour]:
        """`token` may be an English word, such as "moon"."""
        rows = self.rows([token if token in self.index else token_for(token, self.index)])
        return self._nearest(self.units[rows[0]], count, rows)

    def analogy(self, a: str, b: str, c: str, count: int = 10) -> list[Neighbour]:
        """`a` is to `b` as `c` is to what?"""
        rows = self.rows([a, b, c])
        return self._nearest(
            self.units[rows[1]] - self.units[rows[0]] + self.units[rows[2]], count, rows
        )

    def partners(self, token: str, count: int = 10) -> list[Neighbour]:
        """对仗 partners: alike in use, of the same length, and opposite in tone."""
        tones = book("pingshui").tones
        own = tones(token[-1:], usual_only=True)
        return [
            near
            for near in self.neighbours(token, 40 * count)
            if len(near.token) == len(token)
            and any(a != b for a in own for b in tones(near.token[-1], usual_only=True))
        ][:count]

    def _numbers(self, separator: str) -> list[str]:
        row_format = separator.join(["%.7g"] * self.vectors.shape[1])
        return [row_format % tuple(row) for row in self.vectors.tolist()]

    def as_word2vec(self) -> str:
        rows = (
            f"{token} {numbers}\n"
            for token, numbers in zip(self.tokens, self._numbers(" "), strict=True)
        )
        return f"{len(self.tokens)} {self.vectors.shape[1]}\n{''.join(rows)}"

    def as_projector(self) -> bytes:
        """A zip of the two TSV files that TensorFlow's Embedding Projector loads. Tokens are only
        ever letters, digits and Chinese, so no spreadsheet takes one for a formula."""
        labels = (
            f"{token}\t{count}\n" for token, count in zip(self.tokens, self.counts, strict=True)
        )
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("vectors.tsv", "\n".join(self._numbers("\t")) + "\n")
            archive.writestr("metadata.tsv", "token\tcount\n" + "".join(labels))
        return buffer.getvalue()
