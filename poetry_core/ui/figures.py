"""Plotly figures as plain dictionaries. The browser adds the theme's colours and picks the language."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from poetry_core.text import Text
from poetry_core.ui.markup import plotted
from poetry_core.ui.view import Figure

COLOURS = (
    "#c2452d", "#2f7f9f", "#5b9150", "#c8922a", "#8a64b0", "#d070a0", "#3aa79b", "#8d6e52",
    "#6577d0", "#9aa030", "#e07b39", "#4b5a6b", "#a01f5c",
)  # fmt: skip
GREY = "#9a948a"
# Below the plot, since the toolbar is above it.
LEGEND = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"}
_DIVERGING = [[0, "#2f7f9f"], [0.5, "rgba(160,150,135,0.12)"], [1, "#c2452d"]]
_RISING = [[0, "rgba(160,150,135,0.12)"], [1, "#c2452d"]]
_MOST_PRINTED = 18  # columns of a heatmap that still leave room for numbers


def rounded(values: npt.ArrayLike) -> Any:
    array = np.round(np.asarray(values, np.float64), 4)
    return np.where(np.isfinite(array), array, None).tolist()  # type: ignore[call-overload]


def axis(title: Text | str = "", **more: Any) -> dict[str, Any]:
    return {"title": {"text": plotted(title)}, "automargin": True, "zeroline": False, **more}


def labelled_axis(labels: Sequence[str], **more: Any) -> dict[str, Any]:
    """Positions are integers, because plotly would merge repeated labels (寻寻觅觅)."""
    ticks: dict[str, Any] = {
        "tickvals": list(range(len(labels))),
        "ticktext": list(map(plotted, labels)),
    }
    return axis(showgrid=False, tickfont={"size": 14 if len(labels) < 25 else 10}, **ticks, **more)


def figure(
    name: str, data: list[dict[str, Any]], height: int, title: Text | str = "", **layout: Any
) -> Figure:
    """The zoom is kept across updates for as long as `name` stays the same."""
    top = {"title": {"text": plotted(title), "font": {"size": 14}, "x": 0.02}} if title else {}
    margin = {"l": 10, "r": 10, "b": 10, "t": 36 if title else 14}
    return {
        "data": data,
        "layout": {"uirevision": name, "height": height, "margin": margin, **top, **layout},
    }


def _in_cell(value: float | None, places: int) -> str:
    """As short as it can be, since plotly shrinks every cell's text to fit the longest."""
    return "" if value is None else f"{round(value, places) + 0:.7g}"


def _printed(cells: list[list[float | None]], places: int) -> dict[str, Any]:
    """What makes a heatmap show its numbers, if there is room for them."""
    if len(cells[0]) > _MOST_PRINTED:
        return {}
    text = [[_in_cell(cell, places) for cell in row] for row in cells]
    return {"text": text, "texttemplate": "%{text}"}


def heatmap(
    values: npt.ArrayLike,
    columns: Sequence[str],
    rows: Sequence[str] | None = None,
    *,
    title: Text | str = "",
    low: float = -1,
    high: float | None = 1,
    height: int = 0,
    scale: bool = True,
    first_row: int = 0,
) -> Figure:
    """With no `rows`, they are units numbered from `first_row`."""
    cells = rounded(values)
    trace = {
        "type": "heatmap",
        "z": cells,
        "y0": first_row,
        "zmin": low,
        "zmax": high,
        "colorscale": _RISING if low == 0 else _DIVERGING,
        "showscale": scale,
        "colorbar": {"thickness": 10, "outlinewidth": 0},
        "xgap": 1,
        "ygap": 0 if rows is None else 1,
        "hovertemplate": "%{x} · %{y}: %{z}<extra></extra>",
        "hoverongaps": False,
    }
    if rows is None:
        side = axis(Text("unit", "单元"), autorange="reversed")
    else:
        side = labelled_axis(rows, autorange="reversed")
        trace |= _printed(cells, places=2 if scale and len(columns) <= 10 else 1)
    height = height or min(max(120 + 28 * len(cells), 220), 620)
    across = labelled_axis(columns, **({"tickangle": 0} if max(map(len, columns)) == 1 else {}))
    return figure("".join(columns), [trace], height, title, xaxis=across, yaxis=side)


def lines(
    name: str, traces: list[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], height: int
) -> Figure:
    return figure(name, traces, height, xaxis=x, yaxis=y, legend=LEGEND, showlegend=len(traces) > 1)


def curve(
    name: Text | str,
    x: Sequence[float],
    y: Sequence[float],
    colour: str,
    mode: str = "lines",
    **line: Any,
) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": mode,
        "name": plotted(name),
        "x": list(x),
        "y": list(y),
        "line": {"color": colour, **line},
        "marker": {"size": 5},
    }
