"""The commands of a poet's desk: precedents, replacements and glosses."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

import poetry_core
from poetry_core.cli.arguments import Commands, command
from poetry_core.cli.output import show, tell
from poetry_core.poem import glosses
from poetry_core.poem.record import Poem
from poetry_core.poem.script import han_only, tidy
from poetry_core.precedents import search as precedents
from poetry_core.precedents.matching import phrase_meant
from poetry_core.prosody.books import BOOKS
from poetry_core.text import InputError, Text, require_range
from poetry_core.workspace.workspace import Workspace, open_model
from poetry_core.writing import endings, parallels
from poetry_core.writing.request import RULES, Request

if TYPE_CHECKING:
    from poetry_core.writing.revision import Draft

_WORD = 2  # characters


def search(options: Namespace) -> None:
    page = precedents.search(
        phrase_meant(options.phrase),
        Workspace.owner().corpora_to_search(),
        place=options.at,
        count=options.n,
        skip=options.skip,
    )
    for found in page.precedents:
        cells = [found.line, found.title, found.poem.author]
        if options.whole:
            cells.append(str(found.poem))
        show(options, found.as_dict(), "\t".join(cells))
    tell(f"{len(page.precedents):,} of {page.total:,} lines.")
    if not precedents.has_downloads():
        tell("No corpus is downloaded. To search more poems, run: tuiqiao corpus get tang")


def _draft(options: Namespace) -> "Draft":
    from poetry_core.writing.revision import Draft

    verdict = poetry_core.check(options.poem, book=options.book)
    poem = Poem(verdict.lines, tune=verdict.form.name).shown_as(verdict.verse.typed)
    return Draft(poem, options.rules, options.book)


def _span(draft: "Draft", line: int, column: int | None, length: int | None) -> range:
    """The line, or a word in it. `line` and `column` count from 1."""
    from poetry_core.writing.spans import line_span

    span = line_span(draft, line - 1)
    if column is None:
        return span
    require_range(Text("The column", "字"), column, 1, len(span))
    rest = span[column - 1 :]
    if length is None:
        return rest[:_WORD]
    require_range(Text("The length", "字数"), length, 1, len(rest))
    return rest[:length]


def revise(options: Namespace) -> None:
    from poetry_core.writing.revision import choices

    draft = _draft(options)
    (position,) = _span(draft, options.line, options.column, 1)
    for choice in choices(open_model(options.model), draft, position).others:
        show(options, choice._asdict(), f"{choice.character}\t{choice.share:.1%}")


def reword(options: Namespace) -> None:
    from poetry_core.writing import rewording

    if options.length is not None and (options.column is None or options.rhyme):
        raise InputError("--length needs a column, and does not go with --rhyme.", "")
    draft = _draft(options)
    span = _span(draft, options.line, options.column, options.length)
    model = open_model(options.model)
    if options.rhyme:
        found = rewording.rhyme_words(model, draft, options.line - 1, options.n)
    else:
        found = rewording.replacements(model, draft, span, options.n)
    for other in found.others:
        uses = "" if other.uses is None else f"\t{other.uses:,} uses"
        show(options, other._asdict(), f"{other.word}\t{other.gain:+.1f}{uses}")
    if not found.others:
        tell("The model found nothing else that keeps the rules here.")
    elif not found.mends:
        tell("A fault remains here: changing these characters alone cannot mend it.")


def rhymes(options: Namespace) -> None:
    for ending in endings.endings(options.rhyme, options.book, options.n):
        show(options, ending._asdict(), f"{ending.word}\t{ending.uses:,} uses")


def parallel(options: Namespace) -> None:
    found = parallels.parallels(options.word, options.n)
    for other in found:
        show(
            options,
            other._asdict(),
            f"{other.word}\t{other.paired:,} couplets\t{other.uses:,} uses",
        )
    if not found:
        tell("The couplets have nothing to set against that word.")


def gloss(options: Namespace) -> None:
    text = " ".join(options.text)
    characters = list(dict.fromkeys(han_only(tidy(text)))) or glosses.characters_for(text)
    if not characters:
        raise InputError(f"No character is glossed as “{text}”.", f"没有释义为“{text}”的字。")
    for character in characters:
        meaning = glosses.gloss(character)
        show(options, {"character": character, "gloss": meaning}, f"{character}\t{meaning}")


def _count_flag(parser: ArgumentParser, default: int) -> None:
    parser.add_argument("-n", type=int, default=default, help=f"how many (default: {default})")


def _book_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--book", choices=BOOKS, default=Request.book, help="the rhyme book")


def _poem_flags(parser: ArgumentParser) -> None:
    parser.add_argument("poem", help="its text")
    parser.add_argument("line", type=int, help="from 1")
    parser.add_argument("--rules", choices=RULES, default=Request.rules)
    _book_flag(parser)


def add_commands(top: Commands) -> None:
    parser = command(top, "search", search, "find a phrase in the corpora, and in your own")
    parser.add_argument("phrase", help="in either script")
    _count_flag(parser, precedents.PAGE)
    parser.add_argument("--skip", type=int, default=0, metavar="N", help="pass over the first N")
    parser.add_argument(
        "--at", default="any", metavar="PLACE", help="start, end, or a column of the line, from 1"
    )
    parser.add_argument("--whole", action="store_true", help="print each whole poem too")

    parser = command(top, "revise", revise, "list replacements for one character", model=True)
    _poem_flags(parser)
    parser.add_argument("column", type=int, help="from 1")

    parser = command(top, "reword", reword, "list replacements for a word or a line", model=True)
    _poem_flags(parser)
    parser.add_argument("column", type=int, nargs="?", help="from 1 (default: the whole line)")
    parser.add_argument("--length", type=int, help=f"of the word (default: {_WORD})")
    parser.add_argument("--rhyme", action="store_true", help="rhyme words for the line's end")
    _count_flag(parser, parallels.OFFERED)

    parser = command(top, "rhymes", rhymes, "list the words that poets used most in a rhyme")
    parser.add_argument("rhyme", help="a group or a character, such as 十一尤 or 秋")
    _book_flag(parser)
    _count_flag(parser, parallels.OFFERED)

    parser = command(top, "parallel", parallel, "list the words that answer a word in a couplet")
    parser.add_argument("word", help="one to three characters, such as 明月")
    _count_flag(parser, parallels.OFFERED)

    parser = command(top, "gloss", gloss, "what characters mean, or which mean an English word")
    parser.add_argument("text", nargs="+", help="such as 明月 or moon")
