"""Cutting from a mail what its author did not write for it: quoted mail and the signature."""

import re

from eed_assist.importers.markup import from_html

_WROTE = re.compile(
    r"(?:On|Am|Le|El|Em|Op|Il|Den|W dniu) (?=.{0,80}\d).{4,250}"
    r"(?:wrote|schrieb|écrit|escribió|escreveu|schreef|scritto|skrev|napisał).{0,150}:"
    r"|.{4,250}(?:写道|寫道)[:：]"
)
_END = re.compile(
    r"--|##-.*-##"
    r"|-{2,40} ?(?:Original|Forwarded|Ursprüngliche|Weitergeleitete|Message d|Mensaje).*"
    r"|Begin forwarded message:|(?:Sent from my|Get Outlook for|Envoyé de mon) .{2,30}"
    r"|Von meinem .{2,30} gesendet"
    r"|(?:CONFIDENTIALITY NOTICE|DISCLAIMER:|This (?:e-?mail|message)\b.{0,80}\bconfidential).*",
    re.IGNORECASE,
)
_FROM = re.compile(r"\*{0,2}(?:From|Von|De|Van|Da|发件人) ?[:：]")
_HEADER = re.compile(
    r"\*{0,2}(?:Sent|Subject|Gesendet|Betreff|Envoyé|Objet|Enviado|发送时间) ?[:：]"
)
_SIGN_OFF = re.compile(
    r"(?:(?:(?:best|kind|warm|warmest|with) )?(?:regards|wishes)|(?:yours )?sincerely|cheers|best"
    r"|all the best|(?:many )?thanks(?=,)|thank you(?=,)"
    r"|(?:mit freundlichen|viele|beste) grü(?:ß|ss)en?"
    r"|cordialement|(?:un )?saludos?|atentamente|met vriendelijke groet),?",
    re.IGNORECASE,
)
_NAME = re.compile(r"[^\W\d_][^\d?!:]{0,50}")
_SIGNATURE_LINES = 8


def own_words(text: str | None) -> str:
    """The mail without what it quotes and without its signature."""
    if not text or "\n" not in text:
        return text or ""
    lines = [line.rstrip() for line in text.strip().splitlines()]
    kept: list[str] = []
    at = 0
    while at < len(lines):
        line = lines[at].strip()
        if span := _attribution(lines, at):
            # Answers may stand between the marked lines. An unmarked quote runs to the end.
            if not any(later.startswith(">") for later in lines[at + span : at + span + 3]):
                break
            at += span
            continue
        if _END.fullmatch(line) or (
            _FROM.match(line) and any(map(_HEADER.match, lines[at + 1 : at + 5]))
        ):
            break
        if not line.startswith(">") and (line or (kept and kept[-1])):
            kept.append(lines[at])
        at += 1
    while kept and not kept[-1].strip("_- "):
        kept.pop()
    return "\n".join(kept[: _signature(kept)]).strip()


def own_words_in_html(markup: str | None) -> str:
    return own_words(from_html(markup, mail=True))


def _attribution(lines: list[str], at: int) -> int:
    """How many lines "On Monday, Ann wrote:" takes here; mail programs may wrap it."""
    for span in (1, 2):
        text = " ".join(lines[at : at + span]).strip()
        if lines[at] and text.endswith((":", "：")) and _WROTE.fullmatch(text):
            return span if span == 1 or not _WROTE.fullmatch(lines[at + 1]) else 0
    return 0


def _signature(lines: list[str]) -> int | None:
    """Where a sign-off starts that only a name and a few short lines follow."""
    for at in range(max(1, len(lines) - _SIGNATURE_LINES), len(lines) - 1):
        if _SIGN_OFF.fullmatch(lines[at].strip()):
            name, *rest = (line.strip() for line in lines[at + 1 :] if line)
            is_name = _NAME.fullmatch(name) and len(name.split()) <= 5 and not name[0].islower()
            if is_name and all(
                len(line) <= 80 and not line.startswith(("PS", "P.S")) for line in rest
            ):
                return at
    return None
