"""Sentences and paragraphs of an article that make sense only beside their neighbours."""

import re
from collections.abc import Iterable
from itertools import pairwise

from eed_assist.language.words import cue
from eed_assist.sentences import sentence_pieces

_LIST_OR_CODE = re.compile(r"(?:[-*•]|\d{1,3}[.)])\s|  ")
_REFERS_BACK = re.compile(rf"\(?{cue('referring_back')}\b", re.IGNORECASE)
_POINTS_BACK = re.compile(cue("pointing_back"), re.IGNORECASE)
_POINTS_ON = re.compile(cue("pointing_on"), re.IGNORECASE)
# "To avoid that, ..." and "You can use these fields ..." speak of something earlier.
_OPENS_WITH_PRONOUN = re.compile(r"[^,.:\n]{1,60} (?:(?:this|that)[,.]|(?<!ollow )these )")
_PLACE = rf"{cue('pointing_back')}|{cue('pointing_on')}|{cue('document_parts')} \d+(?:[.-]\d+)*"
_ASIDE = rf"(?:as )?{cue('pointing_verbs')} (?:{_PLACE})"
_POINTING_ASIDE = re.compile(
    rf" \((?:{_ASIDE}|see [a-z ]*\b(?:above|below)\b[a-z ]*)\)"
    rf"|(?<=[\w)])(?:(?:[,;]| [+–-]) | (?=as )){_ASIDE}(?=\.(?:\s|$))",
    re.IGNORECASE,
)
_ONLY_POINTS_ON = re.compile(rf"{cue('pointing_verbs')} {cue('pointing_on')}|[:：]$", re.IGNORECASE)
# "See the Billing section." names nothing that a customer can open, but one "of your account" does.
_FOR_MORE = r" for (?:more|further|details)[a-z ]*"
_TITLE = r"(?-i:[A-Z])[a-z ]{1,50}?"
_SIGNPOST = re.compile(
    rf"""\(?{cue("sending_on")} (?:"""
    rf"(?:[\w'’“”\"-]+ ){{0,6}}{cue('document_parts')}s?(?: \d[\d.-]*)?(?:{_FOR_MORE})?"
    r"|(?:[a-z]+ ){0,4}(?:above|below)(?: (?:for|to) [a-z ]+)?"
    rf"|also {_TITLE}|{_TITLE}{_FOR_MORE}"
    r")[.!]\)?\s*",
    re.IGNORECASE,
)
_SELF_DESCRIPTION = re.compile(rf"{cue('self_description')}\b[^\d:\n]{{0,300}}\.\s*", re.IGNORECASE)
_ENDS_IN_CODE = re.compile(r"\n\n(?:  .*\n)+\n*\Z")
_TERM = re.compile(r"\w\S*(?: \S+){0,4}(?<=[\w)])\n+")  # a line of up to five words, with no stop


def is_list_or_code(text: str) -> bool:
    return bool(_LIST_OR_CODE.match(text))


def starts_mid_thought(text: str) -> bool:
    """Whether it opens with a list, with code, in lower case, or as "This takes a week." does."""
    refers_back = _REFERS_BACK.match(text) or _OPENS_WITH_PRONOUN.match(text)
    return is_list_or_code(text) or text[:1].islower() or bool(refers_back)


def announces(text: str) -> bool:
    """Whether its last sentence promises more, as "To return it:" and "Do the following." do."""
    last = "".join(sentence_pieces(text.rstrip().rpartition("\n")[2])[-1:])
    return last.endswith((":", "：")) or bool(_POINTS_ON.search(_POINTING_ASIDE.sub("", last)))


def belong_together(before: str, after: str) -> bool:
    """Whether a reply that holds only one of two neighbouring texts would be incomplete."""
    leads_on = announces(before) or before.rstrip().endswith(("?", "？")) or _ends_in_term(before)
    points_back = _POINTS_BACK.search(_POINTING_ASIDE.sub("", after))
    # What follows a command is mostly the next step, or what the command does.
    follows_code = bool(_ENDS_IN_CODE.search(before))
    return leads_on or follows_code or starts_mid_thought(after) or bool(points_back)


def _ends_in_term(text: str) -> bool:
    """Whether its last paragraph only names what the next one explains, as in a glossary."""
    last = text[text.rstrip().rfind("\n\n") + 1 :].lstrip("\n")
    return bool(_TERM.fullmatch(last)) and last.isascii() and not is_list_or_code(last)


def joined_where_needed(pieces: Iterable[str]) -> list[str]:
    """Consecutive pieces of a text, with those that belong together made one."""
    joined: list[str] = []
    for piece in pieces:
        if joined and (not piece.strip() or belong_together(joined[-1], piece)):
            joined[-1] += piece
        else:
            joined.append(piece)
    return joined


def without_self_description(text: str) -> str:
    """A paragraph without sentences such as "This page explains returns.", which answer nothing.

    One stays if it holds a figure, or if what follows needs it.
    """
    kept = (
        piece
        for piece, after in pairwise([*sentence_pieces(text), ""])
        if not _SELF_DESCRIPTION.fullmatch(piece) or belong_together(piece, after)
    )
    return "".join(kept).rstrip() if _SELF_DESCRIPTION.search(text) else text


def is_signpost(text: str) -> bool:
    """Whether it only sends its reader to another part of the document, without a link."""
    return bool(_SIGNPOST.fullmatch(text))


def without_dead_pointers(text: str) -> str:
    """A reply without "(see above)", and without a last sentence such as "Fees are listed below."

    A sentence with a figure stays, and so does a reply's only sentence.
    """
    text = "\n".join(map(_without_signposts, text.split("\n"))).strip("\n") or text
    text = _POINTING_ASIDE.sub("", re.sub(r"\n{3,}", "\n\n", text))
    *kept, last = sentence_pieces(text) or [""]
    is_dead = _ONLY_POINTS_ON.search(last) and not is_list_or_code(text.rpartition("\n")[2])
    return "".join(kept).rstrip() if kept and is_dead and not re.search(r"\d", last) else text


def _without_signposts(line: str) -> str:
    pieces = sentence_pieces(line)
    kept = [piece for piece in pieces if not is_signpost(piece)]
    return line if kept == pieces else "".join(kept).rstrip()
