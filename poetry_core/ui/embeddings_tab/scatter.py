"""Tokens as a figure of coloured points. The browser labels as many as fit, again after each zoom."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from poetry_core.embeddings.space import Floats
from poetry_core.embeddings.thesaurus import category
from poetry_core.text import Text
from poetry_core.ui.embeddings_tab.shared import OTHER, TONES, tone_of
from poetry_core.ui.figures import COLOURS, GREY, LEGEND, axis, figure, rounded
from poetry_core.ui.markup import both, plotted
from poetry_core.ui.meanings import glossed
from poetry_core.ui.view import Figure

_CATEGORIES = {
    "天文": "sky", "地理": "land", "时令": "time", "草木": "plants", "鸟兽": "animals", "人伦": "people", "形体": "body",
    "情志": "feelings", "宫室": "buildings", "器用": "things", "颜色": "colours", "数目": "numbers", "方位": "directions",
}  # fmt: skip
HOVER = both(Text("%{customdata} %{hovertext}<extra></extra>", "%{customdata}<extra></extra>"))
_SVG_POINTS = 1500  # above this, WebGL draws them
_HEIGHT = 480


def group_of(token: str, colouring: str) -> Text:
    if colouring == "tone":
        return tone_of(token)
    return Text(_CATEGORIES[name], name) if (name := category(token)) else OTHER


@dataclass(frozen=True)
class Scatter:
    tokens: list[str]
    counts: list[int]
    points: Floats  # [tokens, 2 or 3]
    titles: Sequence[Text | str]  # of the axes

    @property
    def is_solid(self) -> bool:
        return bool(self.points.shape[1] == 3)

    @property
    def dot(self) -> int:
        return 3 if self.is_solid or len(self.tokens) > _SVG_POINTS else 6

    def _trace(
        self, members: Sequence[int], marker: dict[str, Any], name: Text | None = None
    ) -> Figure:
        flat = "scattergl" if len(members) > _SVG_POINTS else "scatter"
        return {
            "type": "scatter3d" if self.is_solid else flat,
            "mode": "markers",
            **dict(zip("xyz", rounded(self.points[list(members)].T), strict=False)),
            "customdata": [self.tokens[member] for member in members],
            "hovertext": [plotted(glossed(self.tokens[member])) for member in members],
            "hovertemplate": HOVER,
            "marker": marker,
            "name": plotted(name or ""),
            "showlegend": name is not None,
        }

    def _by_frequency(self) -> list[Figure]:
        marker = {
            "size": self.dot,
            "color": rounded(np.log10(np.array(self.counts) + 1)),
            "colorscale": [[0, COLOURS[1]], [1, COLOURS[0]]],
            "colorbar": {"thickness": 10, "title": {"text": "log₁₀"}},
        }
        return [self._trace(range(len(self.tokens)), marker)]

    def _by_group(self, colouring: str) -> list[Figure]:
        """A group has the same colour on every map."""
        labels = [Text(en, zh) for zh, en in _CATEGORIES.items()]
        colours = dict(
            zip(TONES.values() if colouring == "tone" else labels, COLOURS, strict=False)
        )
        groups: dict[Text, list[int]] = {label: [] for label in (OTHER, *colours)}
        for index, token in enumerate(self.tokens):
            groups[group_of(token, colouring)].append(index)
        traces = []
        for label, members in groups.items():
            marker = {"size": self.dot, "color": GREY, "opacity": 0.35}
            if label in colours:
                marker = {"size": self.dot + 1, "color": colours[label], "opacity": 0.85}
            if members:
                traces.append(self._trace(members, marker, label))
        return traces

    def drawing(self, name: str, colouring: str, marked: list[str]) -> Figure:
        """The first of `marked` has the large ring."""
        chosen = [self.tokens.index(token) for token in marked]
        sizes = 7 if self.is_solid else [20] + [13] * (len(chosen) - 1)
        rings = {"size": sizes, "symbol": "circle-open", "color": COLOURS[0], "line": {"width": 2}}
        traces = self._by_frequency() if colouring == "frequency" else self._by_group(colouring)
        traces.append(self._trace(chosen, rings))
        axes = {
            f"{letter}axis": axis(title, showticklabels=False)
            for letter, title in zip("xyz", self.titles, strict=False)
        }
        layout = {"scene": axes} if self.is_solid else axes
        order = list(dict.fromkeys([*chosen, *range(len(self.tokens))]))
        labels = {
            "text": [plotted(self.tokens[index]) for index in order],
            "at": rounded(self.points[order]),
            "marked": len(chosen),
        }
        drawn = figure(name, traces, _HEIGHT, legend=LEGEND, hovermode="closest", **layout)
        return drawn | {"labels": labels}
