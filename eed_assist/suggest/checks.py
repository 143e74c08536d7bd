"""What keeps a reply off the screen, and what earns it a "check first"."""

import re
from collections.abc import Iterable, Set

from eed_assist.generation.wellformed import broken as broken

_REQUEST = re.compile(
    r"[?？]|\b(?:please|need|provide|give me|bitte|por favor|veuillez)\b|请", re.IGNORECASE
)
_YOUR = r"\b(?:your|the|an?|and|or|ihre?n?|deine?n?|su|tu|votre|seu|o) "
_ASKS_FOR = {
    "name": r"\b(?:your|ihre?n?|deine?n?|su|tu|votre|seu) (?:full |first )?"
    r"(?:namen?|nombre|nom|nome)\b|姓名|名字",
    "email": rf"(?:{_YOUR}|, )(?:e-?mail|correo)|邮箱",
    "order_id": r"\border (?:id|number|no\b|#)|bestellnummer|número de pedido"
    r"|numéro de commande|订单号",
    "account_id": r"\baccount (?:id|number)|kundennummer|número de cuenta|账号",
    "tracking_id": r"\btracking (?:id|number|code)|sendungsnummer",
    "username": r"\buser ?name|benutzername",
    "phone": r"\byour (?:phone|telephone|mobile) number|ihre telefonnummer|手机号",
    "address": r"\byour (?:full |shipping |street |delivery )?address",
}
_ASKS = re.compile("|".join(f"(?P<{k}>{v})" for k, v in _ASKS_FOR.items()), re.IGNORECASE)
# "Is your e-mail {email}?" and "your new address" ask for nothing that was given.
_NOT_AGAIN = re.compile(r"\b(?:new|correct|confirm|again|another|different|wrong)\b", re.IGNORECASE)

_DONE = (
    r"sent|issued|refunded|cancell?ed|processed|updated|changed|booked|reserved|added|removed|"
    r"applied|credited|shipped|dispatched|reset|escalated|forwarded|submitted|scheduled|approved|"
    r"placed|made|confirmed|waived|extended|notified|replaced|deleted|upgraded|transferred|"
    r"created|completed|purchased|ordered|fixed|corrected|charged|paid|arranged|unlocked|closed"
)
_CLAIM = re.compile(
    rf"\b(?:(?:ha(?:s|ve)|['’]s) (?:\w+ )?been|(?:was|were|is|are) (?:now|successfully))"
    rf" (?:\w+ly )?(?:{_DONE})\b"
    rf"|\b(?:I|we)(?:['’]ve| have)? (?:just |now |already |also |\w+ly |(?:gone|went) ahead and )?"
    rf"(?:{_DONE})\b"
    rf"|\b(?:is|are|was) (?:booked|confirmed|cancell?ed|reserved|successful|on its way)\b"
    r"|\b(?:wurde|habe)\b[^.?!]{0,60}\b(?:erstattet|storniert|gesendet|geändert|gebucht)\b"
    r"|\b(?:he|hemos|ha sido) (?:enviad|reembolsad|cancelad|procesad|actualizad)[oa]"
    r"|\b(?:a été|j['’]ai) (?:envoyé|remboursé|annulé|modifié)"
    r"|已(?:经)?(?:为您|帮您|退款|发货|取消|预订)",
    re.IGNORECASE,
)
_PROMISE = re.compile(
    r"\b(?:I|we)(?:['’]ll| will| am going to|['’]m going to) (?:\w+ly |also |now |go ahead and )?"
    r"(?:refund|credit|send|ship|cancel|replace|waive|issue|call|escalate|reimburse|process)\b"
    r"|\byou(?:['’]ll| will| should| won['’]t| will not) "
    r"(?:receive|get|see|be (?:refunded|charged))\b"
    rf"|\bwill (?:arrive|be (?:{_DONE}|delivered))\b|\b(?:I|we) (?:promise|guarantee)\b",
    re.IGNORECASE,
)
# Anything with a digit, a link, a path, an option or a quoted command.
_EXACT = re.compile(
    r"`[^`]+`|\bsudo(?: [\w-]+){1,3}|(?<![\w-])--?[a-z][\w-]*|(?:https?://|www\.|(?<!\w)~?/)[!-~]+"
    r"|\b[a-z][\w-]*(?:\.[a-z]{2,}[!-~]*)|[$€£¥]?[A-Za-z]*\d(?:[.,:/-]?[0-9A-Za-z])*%?",
    re.ASCII,
)


def asks_again(template: str, given: Set[str]) -> bool:
    """Whether a reply asks for a detail that the customer has already given."""
    if not given or not _REQUEST.search(template) or _NOT_AGAIN.search(template):
        return False
    given = {"name" if kind == "full_name" else kind for kind in given}
    asked = {match.lastgroup for match in _ASKS.finditer(template)}
    return any(kind in given and f"{{{kind}}}" not in template for kind in asked)


def commitment(template: str) -> str | None:
    """Why sending a reply would commit the team to something."""
    statements = re.sub(r"[^.!?。！？\n]*([.!?。！？\n]|$)", _unless_question, template)
    if _CLAIM.search(statements):
        return "says that something was done"
    return "makes a promise" if _PROMISE.search(statements) else None


def _unless_question(sentence: re.Match[str]) -> str:
    return "" if sentence[1] in ("?", "？") else sentence[0]


def grounded(text: str, sources: Iterable[str]) -> bool:
    """Whether each number, price, link and command in a text stands in one of the sources."""
    claims = _exact(text)
    return not claims or claims <= {claim for source in sources for claim in _exact(source)}


def _exact(text: str) -> set[str]:
    return {claim.rstrip(".,!?)").casefold() for claim in _EXACT.findall(text)}
