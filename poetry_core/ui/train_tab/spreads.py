"""How far the seed alone moves a result."""

from poetry_core.modelfile import standings
from poetry_core.modelfile.history import Run
from poetry_core.modelfile.standings import Spread, Standing, is_clear, shared_and_own, spreads
from poetry_core.text import Text
from poetry_core.training.experiment import in_words
from poetry_core.ui.figures import COLOURS, GREY, axis, curve, figure
from poetry_core.ui.markup import Child, heading, hint, html, table
from poetry_core.ui.view import Figure, Parts, parts
from poetry_core.workspace.refs import Ref

_HEADER = (
    "",
    Text("Setting", "设置"),
    Text("Seeds", "种子数"),
    Text("Mean", "平均"),
    Text("Lowest", "最低"),
    Text("Highest", "最高"),
)
_CLEAR = hint(
    "The best setting wins with every seed: its range overlaps no other.",
    "最好的设置用每个种子都胜出：它的范围与其他设置没有重叠。",
)
_UNCLEAR = hint(
    "The best setting's range overlaps another's, so the seed may explain the difference.",
    "最好的设置与别的设置范围有重叠，差别可能只是种子造成的。",
)


def rows_of(runs: dict[Ref, Run]) -> list[Standing]:
    return standings.table({str(model): run for model, run in runs.items()})


def _dots(found: list[Spread], rows: list[Standing]) -> Figure:
    """A line for each setting, and on it a dot for each seed."""
    perplexities = {row.model: row.perplexity for row in rows}
    traces = []
    for place, spread in enumerate(found, 1):
        values = sorted(perplexities[model] for model in spread.models)
        trace = curve("", values, [place] * len(values), GREY, "lines+markers")
        traces.append(trace | {"marker": {"size": 9, "color": COLOURS[0]}, "hoverinfo": "x"})
    across = axis(Text("perplexity (lower is better)", "困惑度（越低越好）"))
    down = axis(range=[len(found) + 0.6, 0.4], dtick=1)
    height = 80 + 26 * len(found)
    return figure("spreads", traces, height, xaxis=across, yaxis=down, showlegend=False)


def show_spreads(rows: list[Standing]) -> Parts:
    """For runs with one yardstick. There is nothing to show until a setting has had two seeds."""
    found, (_, own) = spreads(rows), shared_and_own(rows)
    if not found:
        return []
    cells: list[list[Child]] = []
    for place, spread in enumerate(found, 1):
        numbers = [f"{value:,.1f}" for value in (spread.mean, spread.lowest, spread.highest)]
        cells.append([place, in_words(own[spread.models[0]]), len(spread.models), *numbers])
    verdict = _CLEAR if is_clear(found) else _UNCLEAR
    title = heading("Perplexity over seeds", "不同种子下的困惑度")
    listed = html(title, table(_HEADER, cells), verdict if len(found) > 1 else None)
    return parts(listed, _dots(found, rows))
