"""Build data/spelling-clues.tsv: which traditional character a simplified one stands for in verse.
It is learned from the Tang and Song poems, leaving out the test poems."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from poetry_core.corpus.download import fetch, folder
from poetry_core.paths import write_text
from poetry_core.poem.clues import context_of
from poetry_core.poem.record import Poem
from poetry_core.poem.script import HAN, SPELLING_CLUES, simplified
from scripts.clue_fitting import Use, embed, fit, table_rows
from scripts.splits import is_test

# A simplified character, then the traditional ones that it may stand for (model-labelled).
# Where only one is given, it replaces an OpenCC choice that is archaic or is not found in verse.
MERGED = """云雲云 发發髮 余餘余 里里裏 征征徵 斗斗鬥 须須鬚 系繫係系 干干乾幹 后後后 几幾几 只只隻 面面麪 松松鬆
谷谷穀 丑醜丑 复復複覆 冲衝沖 钟鐘鍾 咸咸鹹 台臺台 仆僕仆 朴朴樸 曲曲麴 姜姜薑 于於于 历歷曆 范范範 卷卷捲 舍舍捨
制制製 采采採 党黨党 丰豐丰 胡胡鬍 回回迴 获獲穫 饥飢饑 累累纍 蒙蒙濛 弥彌瀰 辟闢辟 凄淒悽 千千韆 秋秋鞦 签籤簽
涂塗涂 托託托 咽咽嚥 叶葉叶 游遊游 御御禦 郁鬱郁 愿願愿 岳嶽岳 准準准 筑築筑 荡蕩盪 帘簾帘 宁寧宁 才才纔 冬冬鼕
胜勝 尽盡 当當 了了 家家 向向 出出 合合 折折 周周 朱朱 注注 志志 致致 表表 别別 板板 困困 克克 借借 占占 沈沈 吁吁
床床 群群 峰峰 吃吃 唇唇 灶竈 背背 欲欲 升升 布布 凶凶 席席 熏熏 昆昆 奸奸 栗栗 岩巖 烟煙 暗暗 杯杯 念念 凌凌
弦弦 梁梁 径徑 迹跡 咨咨 戚戚 湿濕 秘秘 皂皂 姹姹 沾沾 私私 幸幸 扎扎"""
SAME = str.maketrans("鬬鬭髪馀裡徴廻麵麫麯", "鬥鬥髮餘裏徵迴麪麪麴")  # variants in the corpus


def traditional_poems(files: list[Path]) -> Iterator[tuple[Poem, list[str]]]:
    """Each poem in simplified script, with its lines as the source has them."""
    for file in files:
        for record in json.loads(file.read_text(encoding="utf-8")):
            source = re.findall(f"[{HAN}]+", "".join(record["paragraphs"]))
            if source:
                lines = simplified(" ".join(source)).split(" ")
                yield Poem(tuple(lines)), [line.translate(SAME) for line in source]


def source_files(era: str) -> list[Path]:
    fetch(era)
    return sorted((folder() / "raw").glob(f"poet.{era}.*.json"))


def main() -> None:
    spellings = {entry[0]: list(entry[1:]) for entry in MERGED.split()}
    doubtful = re.compile(f"[{''.join(c for c in spellings if len(spellings[c]) > 1)}]")
    uses: dict[str, Counter[Use]] = defaultdict(Counter)
    lines = []
    for poem, source in traditional_poems(source_files("tang") + source_files("song")):
        if is_test(poem):
            continue
        lines += poem.lines
        for line, spelled in zip(poem.lines, source, strict=True):
            for found in doubtful.finditer(line):
                options, column = spellings[found[0]], found.start()
                if spelled[column] in options:
                    evidence = tuple(float(option == spelled[column]) for option in options)
                    use = Use(context_of(line, column), evidence, (0.0,) * len(options))
                    uses[found[0]][use] += 1
    embeddings = embed(lines)
    rows = []
    for character, options in spellings.items():
        rows += table_rows(character, options, fit(uses[character], {}, embeddings))
    write_text(SPELLING_CLUES, "\n".join(rows) + "\n")


if __name__ == "__main__":
    main()
