"""The import report: what was found and what was left out, for the terminal and the app alike."""

from collections import Counter

from poetry_core.corpus.documents import LAYOUTS
from poetry_core.corpus.layout import LONGEST_POEM
from poetry_core.corpus.reader import Corpus, LeftOut
from poetry_core.text import Text

SMALL_CORPUS = 2000  # poems; below this, fine-tuning the shipped model is the better choice
FINE_TUNE = Text(
    f"With under {SMALL_CORPUS:,} poems, fine-tuning the shipped model writes far better than training from scratch.",
    f"不足 {SMALL_CORPUS:,} 首时，在内置模型上微调（学我的风格）远胜于从零训练。",
)
_LAYOUTS = LAYOUTS | {"json": Text("JSON records", "JSON 记录")}


def _both(label: Text, value: Text | str) -> tuple[Text, Text]:
    return label, value if isinstance(value, Text) else Text(value, value)


def facts(corpus: Corpus) -> list[tuple[Text, Text]]:
    """Labels and their values."""
    count, sources = len(corpus.poems), corpus.sources
    characters = Counter("".join(poem.text for poem in corpus.poems[:: count // 20_000 + 1]))
    layouts = [_LAYOUTS[name] for name in dict.fromkeys(source.layout for source in sources)]
    share = corpus.converted / max(count + len(corpus.left_out), 1)
    script = (
        Text("simplified", "简体") if not corpus.converted
        else Text("traditional, converted", "繁体，已转为简体") if share > 0.7
        else Text("mixed, converted", "繁简混合，已转为简体")
    )  # fmt: skip
    reasons = Counter(left.reason for left in corpus.left_out).most_common(6)
    rows = [
        _both(Text("Poems", "诗"), f"{count:,}"),
        _both(
            Text("Encoding", "编码"),
            ", ".join(dict.fromkeys(s.encoding for s in sources if s.encoding)),
        ),
        _both(
            Text("Layout", "排版"),
            Text(*("; ".join(names) for names in zip(*layouts, strict=True))) if layouts else "",
        ),
        _both(
            Text("Verse field", "诗句字段"),
            ", ".join(dict.fromkeys(s.field for s in sources if s.field))[:200],
        ),
        _both(Text("Script", "字体"), script if sources else ""),
        _both(
            Text("Forms", "体裁"),
            " · ".join(f"{form} {n:,}" for form, n in corpus.forms.most_common()),
        ),
        _both(
            Text("Common characters", "常用字"), " ".join(c for c, _ in characters.most_common(20))
        ),
        _both(
            Text("Left out", "未收入"),
            Text(*("; ".join(f"{n:,} × {why[side]}" for why, n in reasons) for side in (0, 1))),
        ),
    ]
    return [row for row in rows if row[1].en]


def advice(corpus: Corpus) -> list[Text]:
    found = []
    if 2 * sum(len(poem.lines) <= 2 for poem in corpus.poems) > len(corpus.poems) > 1:
        found.append(Text(
            "Most of these poems are a single couplet, because nothing in the file says where a poem ends. If they belong together, choose the layout “four” or “eight”, or put a blank line between poems.",
            "这些诗大多只有一联，因为文件里没有标明每首在哪里结束。如果它们本该连在一起，请把排版选为“每四句一首”或“每八句一首”，或在诗与诗之间空一行。"))  # fmt: skip
    longest = max(len(poem.lines) for poem in corpus.poems)
    if longest > LONGEST_POEM or (longest > 16 and len(corpus.poems) == 1):
        found.append(Text(
            f"One poem has {longest:,} lines. If it is really several, choose the layout “four” or “eight”, or put a blank line between poems.",
            f"有一首诗长达 {longest:,} 句。如果它其实是好几首，请把排版选为“每四句一首”或“每八句一首”，或在诗与诗之间空一行。"))  # fmt: skip
    if len(corpus.poems) < SMALL_CORPUS:
        found.append(FINE_TUNE)
    return found


def in_order(corpus: Corpus) -> list[LeftOut]:
    """What was left out: whole files first, since each is many poems."""
    return sorted(corpus.left_out, key=lambda left: left.place > 0)
