"""Judging a ci against one pattern of its tune."""

from poetry_core.prosody.rhyme import judge_rhyme, rhyme_sets
from poetry_core.prosody.scansion import misfits
from poetry_core.prosody.tunes import Tune
from poetry_core.prosody.verdict import Verdict


def _judge_repeats(verdict: Verdict, tune: Tune) -> None:
    for later, earlier in tune.repeats.items():
        if verdict.text[later] == verdict.text[earlier]:
            continue
        character = verdict.typed_text[earlier]
        if later in tune.optional_repeats:
            verdict.remark(
                "变通",
                later,
                f"does not repeat {character}, as the 词谱's example does; not all poets did.",
                f"未重复“{character}”。词谱的例词此处重叠，但也有不叠的。",
            )
        else:
            verdict.fault(
                "叠句",
                later,
                f"should repeat {character}, as the tune asks (叠句).",
                f"处按词谱应重复“{character}”（叠句）。",
            )


def judge_ci(verdict: Verdict, tune: Tune) -> None:
    verdict.pattern = tune.pattern
    for position in misfits(verdict.tones, verdict.pattern):
        if tune.is_often_ignored(position):
            has, wanted = verdict.clash_at(position)
            verdict.remark(
                "变通",
                position,
                f"is {has.en} where the 词谱 has {wanted.en}, a liberty that Song poets often took in such a line.",
                f"是{has.zh}声，词谱作{wanted.zh}声；宋人在这类句子里常有此变通。",
            )
        else:
            verdict.wrong_tone(position)
    for rhyme in rhyme_sets(verdict.form):
        judge_rhyme(verdict, rhyme)
    _judge_repeats(verdict, tune)
