"""Training runs on show: the live one, a race, or saved ones side by side."""

import math

from poetry_core.modelfile.history import Run, standings
from poetry_core.text import Text
from poetry_core.ui.figures import gradient_figure, loss_figure
from poetry_core.ui.markup import Html, button, hint, html, meter, table, tag
from poetry_core.ui.view import Parts, notice, parts
from poetry_core.workspace.jobs import Job
from poetry_core.workspace.workspace import OWN

_SAMPLES = 6
_READING = hint(
    "Loss is the model's average surprise at the next character; perplexity is e to that power, the number of characters it is in effect choosing among. Trust the held-out curve: those poems are never trained on. The grey lines are what mere counting achieves.",
    "损失是模型对下一个字的平均意外程度；困惑度是 e 的损失次方，相当于它在多少个字之间犹豫。请看留出集的曲线：那些诗从不参加训练。灰线是单靠计数能达到的水平。",
)


def _figures(run: Run, running: bool) -> Html:
    last = run.points[-1] if run.points else None
    left = math.nan
    if last and 0.02 < last.progress < 1:
        began = run.points[0]
        left = (
            (last.seconds - began.seconds)
            * (1 - last.progress)
            / max(last.progress - began.progress, 1e-9)
        )
    speed = next((point.speed for point in reversed(run.points) if point.loss is not None), 0)
    cells = [
        (
            Text("best held-out perplexity", "留出集最佳困惑度")
            if run.kept is run.best
            else Text("held-out perplexity", "留出集困惑度"),
            f"{run.perplexity:,.0f}",
        ),
        (Text("steps", "步数"), f"{last.step if last else 0:,}"),
        (Text("characters a second", "每秒字数"), f"{speed:,.0f}"),
        (Text("seconds left", "剩余秒数"), f"{left:.0f}")
        if running
        else (Text("seconds", "用时（秒）"), f"{last.seconds if last else 0:.0f}"),
    ]
    return tag(
        "div.figures",
        (
            tag("div", tag("b", value.replace("nan", "…")), tag("small", label))
            for label, value in cells
        ),
    )


def comparison(runs: dict[str, Run]) -> Html:
    header = (
        "",
        Text("Model", "模型"),
        Text("Network", "网络"),
        Text("Perplexity", "困惑度"),
        Text("Seconds", "秒"),
        Text("Steps", "步数"),
    )
    groups = standings({name: run for name, run in runs.items() if run.points})
    tables = (
        table(
            header,
            (
                (
                    rank,
                    name,
                    str(run.recipe.get("arch")),
                    f"{run.perplexity:,.1f}",
                    f"{run.points[-1].seconds:.0f}",
                    run.points[-1].step,
                )
                for rank, (name, run) in enumerate(group, 1)
            ),
        )
        for group in groups
    )
    apart = Text(
        "Each table has its own held-out poems or vocabulary, so perplexities cannot be compared from one table to another.",
        "各表的留出集或字表不同，困惑度不能跨表比较。",
    )
    return html(tables, notice(apart) if len(groups) > 1 else None)


def saved_runs(title: Html, runs: dict[str, Run]) -> Parts:
    if len(runs) != 1:
        return parts(title, loss_figure("".join(runs), runs), comparison(runs))
    ((name, run),) = runs.items()
    return parts(
        html(title, _figures(run, False), notice(run.verdict) if run.verdict else None),
        loss_figure(name, runs),
        _READING,
    )


def _status(job: Job, ahead: int) -> Text:
    if job.state == "waiting":
        return Text(f"Waiting: {ahead} ahead in the queue", f"排队中：前面还有 {ahead} 个")
    if job.state == "running":
        return Text("Training", "训练中") if job.run else Text("Counting the poems", "正在统计诗句")
    if not job.run or not job.out.exists():
        return Text("Ended with no model", "已结束，没有模型")
    return (
        Text("Stopped; the best weights are kept", "已停止，保留了最好的权重")
        if job.run.is_unfinished
        else Text("Finished", "训练完成")
    )


def _samples(job: Job) -> Html:
    if not job.samples:
        return html()
    shown = [
        *job.samples[: -1 : max(len(job.samples) // (_SAMPLES - 1), 1)][: _SAMPLES - 1],
        job.samples[-1],
    ]
    rows = (
        (
            f"{sample.seconds:.0f}",
            tag(
                "span.verse",
                (
                    html(
                        tag("mark", line, tag("sup", Text("copied", "照抄"))) if copied else line,
                        " ",
                    )
                    for line, copied in zip(sample.lines, sample.copied, strict=True)
                ),
            ),
        )
        for sample in reversed(shown)
    )
    return table(
        (
            Text("Second", "秒"),
            Text("The same prompt, with no rules to help", "同一个开头，不加格律约束"),
        ),
        rows,
    )


def live_runs(jobs: list[Job], ahead: int) -> Parts:
    job = next((job for job in jobs if job.state != "ended"), jobs[-1])
    running, runs = (
        job.state != "ended",
        {job.name: job.run for job in jobs if job.run and job.run.points},
    )
    done = job.run.points[-1].progress if job.run and job.run.points else 0
    use = [
        button(Text(f"Write with {j.name}", f"用 {j.name} 写诗"), "use", OWN + j.name)
        for j in jobs
        if not running and j.out.exists()
    ]
    top = html(
        tag("h3.status", job.name, " · ", _status(job, ahead), data_state=job.state),
        meter(done) if running else tag("div.chips", use),
        _figures(job.run, running) if job.run else None,
        (
            notice(message)
            for message in (job.error, job.run.verdict if job.run else None)
            if message
        ),
    )
    if not runs:
        return parts(top)
    name = f"{id(jobs)}"
    slope = (
        gradient_figure(name + job.name, job.run)
        if job.run and job.run.recipe.get("arch") != "ngram"
        else None
    )
    return parts(
        top,
        loss_figure(name, runs),
        html(comparison(runs) if len(jobs) > 1 else None, _samples(job)),
        slope,
        _READING,
    )
