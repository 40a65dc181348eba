"""A document of a filing as plain text: a line for each paragraph or table row."""

import re

from selectolax.lexbor import LexborHTMLParser

_IS_HTML = re.compile(r"<(html|body|div|p|font)\b", re.IGNORECASE)
_PAGE_MARKUP = re.compile(r"</?(PAGE|TABLE|CAPTION|S|C|FN)>", re.IGNORECASE)
_UNSEEN = r"title, script, style, ix\:header"
_BLOCKS = "p, div, br, tr, li, table, h1, h2, h3, h4, h5, h6"
# Stands for a line break until the source's own, which mean nothing in HTML, are gone.
_BREAK = "\ue000"


def plain_text(document: str) -> str:
    if not _IS_HTML.search(document):
        return _PAGE_MARKUP.sub("", document).strip()
    page = LexborHTMLParser(document)
    for unseen in reversed(page.css(_UNSEEN)):
        unseen.decompose()
    in_cells = {block.mem_id for block in page.css(f"td :is({_BLOCKS}):not(tr)")}
    for block in page.css(_BLOCKS):
        gap = " " if block.mem_id in in_cells else _BREAK
        block.insert_before(gap)
        block.insert_after(gap)
    for cell in page.css("td, th"):
        cell.insert_after(" ")
    lines = (" ".join(line.split()) for line in page.text().replace("\u200b", "").split(_BREAK))
    return "\n".join(filter(None, lines))
