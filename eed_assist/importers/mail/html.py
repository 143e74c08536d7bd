"""An HTML mail as text, with its quotes marked as plain text marks them."""

import re

from selectolax.lexbor import LexborHTMLParser

from eed_assist.importers.mail.shapes import QUOTE_MARK
from eed_assist.importers.mail.signatures import is_signature
from eed_assist.importers.markup import BLOCK_BREAK, from_html, with_newlines

# Gmail's `gmail_quote` and Thunderbird's `moz-cite-prefix` are not here: people type into them.
_QUOTES = "blockquote,.yahoo_quoted,.protonmail_quote,.freshdesk_quote,#OLK_SRC_BODY_SECTION"
_SIGNATURES = (
    ".gmail_signature,.moz-signature,.signature,#Signature,#signature,#AppleMailSignature,"
    ".protonmail_signature_block,#ms-outlook-mobile-signature,#composer_signature"
)
_RULES = "hr,#divRplyFwdMsg,div[style*='border-top:solid'],div[style*='border-top: solid']"
_INDENTED = re.compile(r"border: ?(?:none|0|medium none)(?!.*border-left)")
_OPEN, _CLOSE = "\ufdd3", "\ufdd4"


def from_mail_html(markup: str | None) -> str:
    text = from_html(markup, _mark)
    if _OPEN not in text:
        return text
    lines, depth = [], 0
    for line in text.split("\n"):
        if line in (_OPEN, _CLOSE):
            depth += 1 if line == _OPEN else -1
        else:
            lines.append(QUOTE_MARK + line if depth and line else line)
    return "\n".join(lines)


def _mark(page: LexborHTMLParser) -> None:
    for node in reversed(page.css(_SIGNATURES)[:10]):
        text = with_newlines(node.text())
        is_all = page.body and len(with_newlines(page.body.text())) <= len(text)
        if not is_all and is_signature(text.split("\n")):
            node.decompose(recursive=False)
    for node in page.css(_RULES):
        node.insert_before(f"{BLOCK_BREAK}---{BLOCK_BREAK}")
    for node in page.css(_QUOTES):
        if not _INDENTED.search(node.attributes.get("style") or ""):
            node.insert_before(BLOCK_BREAK + _OPEN + BLOCK_BREAK)
            node.insert_after(BLOCK_BREAK + _CLOSE + BLOCK_BREAK)
