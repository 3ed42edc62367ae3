"""Flattening many dimensions into two or three. Every map loses something, so neighbours are always
found in the full space."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from poetry_core.embeddings.space import Floats, Space, unit
from poetry_core.poem.script import han_only, typed
from poetry_core.text import InputError

_CACHED_MAPS = 8


class Map(NamedTuple):
    points: Floats  # [tokens, dimensions]
    explained: tuple[float, ...] = ()  # each axis's share of the variance, for PCA


def _axes(centred: Floats, dimensions: int) -> tuple[Floats, Floats]:
    variances, axes = np.linalg.eigh(centred.T @ centred)
    variances, axes = variances[::-1].clip(min=0), axes[:, ::-1]
    largest = axes[np.abs(axes).argmax(0), np.arange(len(axes))]
    axes = axes * np.sign(largest)  # the same way up each time
    missing = max(dimensions - len(variances), 0)
    shares = np.pad(variances / max(variances.sum(), 1e-12), (0, missing))
    return np.pad(axes, ((0, 0), (0, missing)))[:, :dimensions], shares[:dimensions]


def pca(vectors: Floats, dimensions: int, fitted: int | None = None) -> Map:
    """The axes come from the first `fitted` vectors, so that adding others moves no point."""
    centred = vectors - vectors[:fitted].mean(0)
    axes, shares = _axes(centred[:fitted], dimensions)
    return Map(centred @ axes, tuple(shares.tolist()))


def tsne(space: Space, rows: Sequence[int], dimensions: int) -> Map:
    from sklearn.manifold import TSNE

    vectors = space.units[list(rows)]
    if len(rows) < 5 or not np.ptp(vectors, axis=0).any():
        return Map(pca(vectors, dimensions).points)
    key = (tuple(rows), dimensions)
    if key not in space.maps:
        start = pca(vectors, dimensions).points
        method = TSNE(
            dimensions,
            perplexity=min(20, (len(rows) - 1) / 3),
            init=start / start.std() * 1e-4,
            max_iter=500,
            angle=0.7,
            random_state=0,
        )
        if len(space.maps) >= _CACHED_MAPS:
            space.maps.pop(next(iter(space.maps)))
        space.maps[key] = method.fit_transform(vectors)
    return Map(space.maps[key])


def poles_in(text: str, dimensions: int) -> list[tuple[str, str]]:
    """The two ends of each axis, from "春天 秋天，喜 悲" or "春秋，喜悲"."""
    words: list[str] = []
    for group in re.split("[,，、;；]", typed(text)):
        found = re.findall(r"\w+", group)
        is_one_pair = len(found) == 1 and len(han_only(found[0])) == len(found[0]) == 2
        words += found[0] if is_one_pair else found
    if len(words) < 2 * dimensions:
        raise InputError(
            f"Each of the {dimensions} axes needs two words, as in 春 秋，喜 悲，山 水. You gave {len(words)}.",
            f"{dimensions} 条坐标轴各需两个字词，如“春 秋，喜 悲，山 水”；现在只有 {len(words)} 个。",
        )
    return [(words[2 * axis], words[2 * axis + 1]) for axis in range(dimensions)]


def own_axes(space: Space, rows: Sequence[int], poles: Sequence[tuple[str, str]]) -> Map:
    """Each axis runs from one word to another. A word of several tokens stands at their mean."""

    def place(word: str) -> Floats:
        mean: Floats = space.units[space.rows(space.split(word))].mean(0)
        return mean

    directions = np.array([place(end) - place(start) for start, end in poles])
    return Map(space.units[list(rows)] @ unit(directions).T)


def meanings(frames: Floats, tokens: Sequence[str]) -> Floats:
    """Each snapshot as the map would show it. Left in, tone hides all else behind two bands."""
    spaces = (Space(list(tokens), frame, [1] * len(tokens)).for_meaning() for frame in frames)
    return np.stack([space.vectors for space in spaces])


def film(frames: Floats) -> Floats:
    """[frames, tokens, 2]: a run's snapshots, all seen along the last one's principal axes."""
    centred: Floats = unit(frames) - unit(frames).mean(1, keepdims=True)
    return centred @ _axes(centred[-1], 2)[0]
