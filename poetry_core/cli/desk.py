"""The commands of a poet's desk: precedents, whole words and glosses."""

from argparse import ArgumentParser, Namespace

import poetry_core
from poetry_core.cli.arguments import Commands, command
from poetry_core.cli.output import show, tell
from poetry_core.poem import glosses
from poetry_core.poem.record import Poem
from poetry_core.poem.script import han_only, tidy
from poetry_core.precedents import search as precedents
from poetry_core.prosody.books import BOOKS
from poetry_core.text import InputError, Text, require_range
from poetry_core.workspace.workspace import Workspace, open_model
from poetry_core.writing import endings, parallels
from poetry_core.writing.request import RULES, Request


def search(options: Namespace) -> None:
    built_in = precedents.built_in_corpora()
    page = precedents.search(
        options.phrase,
        [*built_in, *Workspace.owner().corpora.files().values()],
        place=int(options.at[:9]) if options.at.isdecimal() else options.at,
        count=options.n,
        skip=options.skip,
    )
    for found in page.precedents:
        cells = [found.line, found.title, found.poem.author]
        if options.whole:
            cells.append(str(found.poem))
        show(options, found.as_dict(), "\t".join(cells))
    tell(f"{len(page.precedents):,} of {page.total:,} lines.")
    if len(built_in) == 1:
        tell("No corpus is downloaded. To search more poems, run: tuiqiao corpus get tang")


def reword(options: Namespace) -> None:
    from poetry_core.writing import rewording
    from poetry_core.writing.revision import Draft
    from poetry_core.writing.spans import line_span

    verdict = poetry_core.check(options.poem, book=options.book)
    draft = Draft(Poem(verdict.lines, tune=verdict.form.name), options.rules, options.book)
    span = line_span(draft, options.line - 1)
    if options.column is not None:
        require_range(Text("The column", "字"), options.column, 1, len(span))
        span = span[options.column - 1 :]
        require_range(Text("The length", "字数"), options.length, 1, len(span))
        span = span[: options.length]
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


def add_commands(top: Commands) -> None:
    parser = command(top, "search", search, "find a phrase in the corpora, and in your own")
    parser.add_argument("phrase", help="in either script")
    _count_flag(parser, precedents.PAGE)
    parser.add_argument("--skip", type=int, default=0, metavar="N", help="pass over the first N")
    parser.add_argument(
        "--at", default="any", metavar="PLACE", help="start, end, or a column of the line, from 1"
    )
    parser.add_argument("--whole", action="store_true", help="print each whole poem too")

    parser = command(top, "reword", reword, "list replacements for a word or a line", model=True)
    parser.add_argument("poem")
    parser.add_argument("line", type=int, help="from 1")
    parser.add_argument("column", type=int, nargs="?", help="from 1 (default: the whole line)")
    parser.add_argument("--length", type=int, default=2, help="of the word (default: 2)")
    parser.add_argument("--rhyme", action="store_true", help="rhyme words for the line's end")
    parser.add_argument("--rules", choices=RULES, default=Request.rules)
    _book_flag(parser)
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
