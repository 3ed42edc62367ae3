"""From the bytes of one document to its entries, whatever its kind."""

import io
import zipfile
from collections.abc import Iterator

import chardet

from poetry_core.corpus.files import office_kind
from poetry_core.corpus.layout import read_text
from poetry_core.corpus.records import Parsed, read_json, read_rows, read_table
from poetry_core.poem.script import tidy
from poetry_core.text import InputError, Text

LAYOUTS = {
    "auto": Text("detect it", "自动识别"),
    "lines": Text("a poem a line", "每行一首"),
    "blocks": Text("blocks between blank lines or headings", "以空行或标题分隔"),
    "four": Text("every four verses", "每四句一首"),
    "eight": Text("every eight verses", "每八句一首"),
    "one": Text("the whole file is one poem", "整个文件是一首"),
    "table": Text("a table", "表格"),
}
_ENCODINGS = ("utf-8", "utf-8-sig", "gb18030", "big5hkscs", "utf-16", "utf-16-le", "utf-16-be")


def decode(data: bytes) -> tuple[str, str]:
    """The text and the name of its encoding."""
    encoding = chardet.detect(
        data, include_encodings=_ENCODINGS, compat_names=False, no_match_encoding="utf-8"
    )["encoding"]
    if encoding is None:
        raise InputError(
            "it is not text (save it as txt, csv, json, xlsx or docx)",
            "这不是文本文件（请另存为 txt、csv、json、xlsx 或 docx）",
        )
    return data.decode(encoding, errors="replace"), encoding


def parse_text(text: str, layout: str, field: str) -> Parsed:
    if layout in ("auto", "table") and (records := read_json(text, field)):
        return records
    text = "\n".join(tidy(text).splitlines())
    if not text.strip():
        raise InputError("it is empty", "内容是空的")
    if layout not in ("auto", "table"):
        return read_text(text, layout)
    return read_table(text, field, layout == "table") or read_text(text, layout)


def _spreadsheet(data: bytes, layout: str, field: str) -> Iterator[Parsed]:
    import openpyxl

    for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True):
        sheet.reset_dimensions()  # a sheet can claim a million empty columns
        rows = [["" if cell is None else str(cell) for cell in row] for row in sheet.values]
        cells = [[cell for cell in row if cell.strip()] for row in rows]
        if any(len(row) > 1 or "\n" in "".join(row) for row in cells):
            yield read_rows(list(enumerate(rows, 1)), "table", field)
        elif any(cells):
            yield parse_text("\n".join(map("".join, cells)), layout, "")


def _word(data: bytes, layout: str, field: str) -> Iterator[Parsed]:
    import docx

    document = docx.Document(io.BytesIO(data))
    styles = document.styles
    headings = {
        style.style_id for style in styles if (style.name or "").startswith(("Heading", "Title"))
    }
    text = "\n".join(
        "# " * (paragraph._p.style in headings) + paragraph.text
        for paragraph in document.paragraphs
    )
    if text.strip():
        yield parse_text(text, layout, "")
    for table in document.tables:
        rows = [[cell.text for cell in row.cells] for row in table.rows]
        yield read_rows(list(enumerate(rows, 1)), "table", field)


def parse_document(data: bytes, layout: str, field: str) -> tuple[list[Parsed], str]:
    """Each part (a sheet, a table, the text) and the encoding or file type."""
    if not data.startswith(b"PK\3\4"):
        text, encoding = decode(data)
        return [parse_text(text, layout, field)], encoding
    kind = office_kind(zipfile.ZipFile(io.BytesIO(data)))
    try:
        return list((_spreadsheet if kind == "xlsx" else _word)(data, layout, field)), kind
    except InputError:
        raise
    except Exception as error:  # both libraries pass on whatever their XML parsers raise
        raise InputError(
            f"the {kind} file is damaged ({error})", f"{kind} 文件已损坏（{error}）"
        ) from None
