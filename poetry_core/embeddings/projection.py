"""Flattening many dimensions into two or three. Every map loses something, so neighbours are always
found in the full space."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from poetry_core.embeddings.space import Floats, Space, unit

_CACHED_MAPS = 8


class Map(NamedTuple):
    points: Floats  # [tokens, dimensions]
    explained: tuple[float, ...] = ()  # each axis's share of the variance, for PCA


def _axes(centred: Floats, dimensions: int) -> tuple[Floats, Floats]:
    variances, axes = np.linalg.eigh(centred.T @ centred)
    variances, axes = variances[::-1].clip(min=0), axes[:, ::-1]
    axes = axes * np.sign(
        axes[np.abs(axes).argmax(0), np.arange(len(axes))]
    )  # the same way up each time
    missing = max(dimensions - len(variances), 0)
    shares = np.pad(variances / max(variances.sum(), 1e-12), (0, missing))
    return np.pad(axes, ((0, 0), (0, missing)))[:, :dimensions], shares[:dimensions]


def pca(vectors: Floats, dimensions: int) -> Map:
    centred = vectors - vectors.mean(0)
    axes, shares = _axes(centred, dimensions)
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


def own_axes(space: Space, rows: Sequence[int], poles: Sequence[tuple[str, str]]) -> Map:
    """Each axis runs from one token to another: 春 to 秋, say."""
    ends = np.array([space.units[space.rows(pair)] for pair in poles])
    return Map(space.units[list(rows)] @ unit(ends[:, 1] - ends[:, 0]).T)


def film(frames: Floats) -> Floats:
    """[frames, tokens, 2]: a run's snapshots, all seen along the last one's principal axes."""
    centred: Floats = unit(frames) - unit(frames).mean(1, keepdims=True)
    return centred @ _axes(centred[-1], 2)[0]
