"""Learn data/tunes.json from the Song ci, leaving out one in five to check the patterns on."""

import json
from collections import Counter, defaultdict
from itertools import accumulate, combinations
from typing import Any

from poetry_core.corpus.download import get
from poetry_core.models.config import LONGEST
from poetry_core.paths import DATA, write_text
from poetry_core.poem.record import FORM_OF_SHAPE, Poem, couplet_stops
from poetry_core.prosody.books import book
from scripts.splits import is_held_out

FEWEST = 14  # poems of one shape, for a tune to be learned
FIXED_TONE = 0.92  # of poems agree, for a tone to be fixed
RHYMED = 0.6  # of poems rhyme two lines, for the tune to rhyme them
REPEATED = 0.7
# Other names for the same tune. The corpus files poems under both.
ALIASES = {
    "念奴娇": "酹江月 百字令 壶中天 大江东去", "蝶恋花": "凤栖梧 鹊踏枝", "浣溪沙": "浣溪纱 减字浣溪沙",
    "忆秦娥": "秦楼月", "采桑子": "丑奴儿", "贺新郎": "贺新凉 金缕曲 乳燕飞", "望江南": "忆江南 梦江南 江南好",
    "江城子": "江神子", "浪淘沙": "浪淘沙令", "南歌子": "南柯子", "玉楼春": "木兰花 木兰花令", "相见欢": "乌夜啼",
    "鹧鸪天": "思佳客", "祝英台近": "祝英台", "唐多令": "糖多令", "阮郎归": "醉桃源", "菩萨蛮": "重叠金",
    "诉衷情": "诉衷情令", "一剪梅": "一翦梅", "八声甘州": "甘州", "齐天乐": "台城路", "长相思": "长相思令", "如梦令": "忆仙姿",
}  # fmt: skip


def learn(name: str, poems: list[Poem]) -> dict[str, Any]:
    cilin, shape = book("cilin"), poems[0].shape
    ends = [end - 1 for end in accumulate(shape)]
    texts = [poem.text for poem in poems]

    def tone_at(position: int, share: float) -> str:
        heard = (cilin.tones(text[position], usual_only=True) for text in texts)
        sure = Counter(tones.pop() for tones in heard if len(tones) == 1)
        level, count = sure.most_common(1)[0] if sure else (True, 0)
        return "中" if count < share * (sure.total() + 0.5) else "平" if level else "仄"

    def rhyme_rate(a: int, b: int) -> float:
        def sounds(character: str) -> set[str]:
            return {reading.group for reading in cilin.readings(character)}

        return sum(bool(sounds(text[ends[a]]) & sounds(text[ends[b]])) for text in texts) / len(
            texts
        )

    sets = [{line} for line in range(len(shape))]
    for a, b in combinations(range(len(shape)), 2):
        if rhyme_rate(a, b) >= RHYMED:
            merged = sets[a] | sets[b]
            sets = [merged if line in merged else old for line, old in enumerate(sets)]
    rhymes = sorted({tuple(sorted(lines)) for lines in sets if len(lines) > 1})
    tones = [tone_at(position, FIXED_TONE) for position in range(sum(shape))]
    for line in (line for lines in rhymes for line in lines):
        tones[ends[line]] = tone_at(ends[line], 0)
    repeats = {}
    for later in range(sum(shape)):
        for earlier in range(later):
            if sum(text[later] == text[earlier] for text in texts) >= REPEATED * len(texts):
                repeats.setdefault(later, earlier)
    for later, earlier in repeats.items():
        tones[later] = tones[earlier] = tones[later] if tones[later] != "中" else tones[earlier]
    stops = (poem.stops or couplet_stops(len(shape)) for poem in poems)
    return {
        "name": name,
        "aliases": ALIASES.get(name, "").split(),
        "tones": " ".join(
            "".join(tones[end + 1 - size : end + 1]) for end, size in zip(ends, shape, strict=True)
        ),
        "stops": "".join(Counter(marks).most_common(1)[0][0] for marks in zip(*stops, strict=True)),
        "rhymes": rhymes,
        "repeats": list(repeats.items()),
        "poems": len(poems),
    }


def main() -> None:
    main_name = {alias: name for name, aliases in ALIASES.items() for alias in aliases.split()}
    by_tune: dict[str, list[Poem]] = defaultdict(list)
    for poem in get("ci"):
        if not is_held_out(poem):
            name = poem.tune.partition("・")[0]
            by_tune[main_name.get(name, name)].append(poem)
    learned = []
    for name, poems in by_tune.items():
        shape, count = Counter(poem.shape for poem in poems).most_common(1)[0]
        usable = name.isalpha() and name != "失调名" and sum(shape) <= LONGEST
        if (
            usable
            and count >= FEWEST
            and (shape not in FORM_OF_SHAPE or name in ("玉楼春", "生查子"))
        ):
            learned.append(learn(name, [poem for poem in poems if poem.shape == shape]))
    learned = sorted((tune for tune in learned if tune["rhymes"]), key=lambda tune: -tune["poems"])
    rows = ",\n".join(json.dumps(tune, ensure_ascii=False) for tune in learned)
    write_text(DATA / "tunes.json", f"[\n{rows}\n]\n")
    print(len(learned), "tunes")


if __name__ == "__main__":
    main()
