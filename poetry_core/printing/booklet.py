"""An anthology as a Word document: A4, centred, with numbered pages."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from poetry_core.outputs import COLOPHON, MAKER
from poetry_core.printing.pieces import Part, Piece

_FONT = "KaiTi"  # where it is missing, the word processor takes another Chinese font
_INK, _GREY = RGBColor(0, 0, 0), RGBColor(90, 90, 90)


class _Look(NamedTuple):
    style: str
    size: int  # in points, as is the space
    space_before: int
    colour: RGBColor


_LOOKS = {
    Part.TITLE: _Look("Heading 1", 17, 36, _INK),  # so that Word can list the contents
    Part.AUTHOR: _Look("Poet", 12, 2, _INK),
    Part.DEDICATION: _Look("Dedication", 11, 2, _GREY),
    Part.VERSE: _Look("Verse", 15, 8, _INK),
    Part.DATE: _Look("Date", 10, 4, _GREY),
}


def _add_style(document: Document, look: _Look) -> None:
    if look.style in document.styles:
        document.styles[look.style].delete()  # with its blue, its bold and its theme's font
    is_heading = look is _LOOKS[Part.TITLE]
    style = document.styles.add_style(look.style, WD_STYLE_TYPE.PARAGRAPH, builtin=is_heading)
    style.font.name, style.font.size, style.font.color.rgb = _FONT, Pt(look.size), look.colour
    style.element.rPr.rFonts.set(qn("w:eastAsia"), _FONT)
    # Without the language, Word may pick Japanese shapes for the characters.
    style.element.rPr.append(OxmlElement("w:lang", {qn("w:eastAsia"): "zh-CN"}))
    layout = style.paragraph_format
    layout.alignment, layout.keep_together = WD_ALIGN_PARAGRAPH.CENTER, True
    layout.space_before, layout.space_after, layout.line_spacing = Pt(look.space_before), 0, 1.4


def _set_up_pages(document: Document) -> None:
    section = document.sections[0]
    section.page_width, section.page_height = Mm(210), Mm(297)
    footer = section.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))


def _add_piece(document: Document, piece: Piece, style_ids: dict[Part, str]) -> None:
    paragraphs = piece.paragraphs()
    for paragraph in paragraphs:
        added = document.add_paragraph()
        added._p.style = style_ids[paragraph.part]  # by name, each would search all the styles
        # A poem stays on one page.
        added.paragraph_format.keep_with_next = paragraph is not paragraphs[-1]
        if paragraph.label:
            added.add_run(paragraph.label).font.hidden = True  # it is read, but not printed
        added.add_run(paragraph.text)


def save_booklet(pieces: Sequence[Piece], path: Path) -> None:
    document = docx.Document()
    about = document.core_properties
    about.author, about.comments, about.last_modified_by = "", "", MAKER
    about.created = about.modified = datetime.now(UTC)
    _set_up_pages(document)
    for look in _LOOKS.values():
        _add_style(document, look)
    style_ids = {part: document.styles[look.style].style_id for part, look in _LOOKS.items()}
    for piece in pieces:
        _add_piece(document, piece, style_ids)
    document.add_paragraph().add_run(COLOPHON).font.hidden = True
    document.save(str(path))
