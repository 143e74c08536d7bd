"""The greeting and the closing, as this team and this agent write them."""

from collections import Counter

from eed_assist.language.terms import terms
from eed_assist.privacy.slots import slot
from eed_assist.retrieval.paragraphs.cutting import LONG_CHARS, Side
from eed_assist.suggest.candidates import PAST, Candidate
from eed_assist.suggest.evidence import Evidence
from eed_assist.suggest.paragraphs import weights
from eed_assist.suggest.paragraphs.answers import guarded
from eed_assist.suggest.paragraphs.library import ParagraphLibrary
from eed_assist.suggest.results import GAP, Paragraph
from eed_assist.suggest.suitability import suitability
from eed_assist.text import folded

VOTERS = 12  # of the past replies to messages with the same words
CONSIDERED = 5
SALUTATION_TERMS = 3  # "Hi Sam," suits any message
AGENT = slot("agent_name")


def is_letter(evidence: Evidence, library: ParagraphLibrary, message: str) -> bool:
    """Whether messages like this one get a greeting and a closing. A team may chat as well."""
    if not library.courtesies:
        return False
    voters = evidence.context.catalog.replies(evidence.ranked.matches.hits.replies[:VOTERS])
    texts = [ruled.reply.text for ruled in voters]
    framed = sum(len(text) >= LONG_CHARS and library.is_framed(text) for text in texts)
    if "\n\n" in message:
        return framed >= weights.LETTERS[0] * len(texts)
    return framed > weights.LETTERS[1] * len(texts)


def frames(evidence: Evidence, library: ParagraphLibrary, side: Side) -> list[Paragraph]:
    """The ways to open or to close, best first."""
    found = _usual(evidence, library, side)
    if side == "opening" or (found and AGENT in found[0].template):
        return found
    # Importing cuts signatures, so past mails seldom have one to learn.
    signed = [_signed(evidence, library, one) for one in found or [Paragraph("", side, "")]]
    return list({one.text: one for one in [*signed, *found[:1]] if one.text}.values())


def _signed(evidence: Evidence, library: ParagraphLibrary, closing: Paragraph) -> Paragraph:
    """With the agent's sign-off and name under it, as far as they are set and not yet there."""
    if AGENT in closing.template:
        return closing
    context, lines = evidence.context, []
    if evidence.ranked.language in ("", library.language):
        sign_off = context.catalog.rules.for_display(context.sign_off) or ""
        if folded(sign_off) not in folded(context.masked.fill(closing.template)):
            lines.append(sign_off)
    name = context.masked.fill(AGENT)
    if name != AGENT and not set(terms(name)) & set(terms(context.masked.fill("".join(lines)))):
        lines.append(AGENT)
    template = (closing.template + GAP + "\n".join(lines)).strip()
    return Paragraph(context.masked.fill(template), "closing", template)


def _usual(evidence: Evidence, library: ParagraphLibrary, side: Side) -> list[Paragraph]:
    """Those of past replies. None where the usual way is not to."""
    follows = any(turn.role == "agent" for turn in evidence.context.turns)
    language = evidence.ranked.language
    votes: Counter[tuple[tuple[str, int], ...]] = Counter()
    for frame in library.model.frames:
        if frame.side == side and (not language or frame.language == language):
            place = 1 if frame.follows == follows else weights.OTHER_PLACE
            votes[frame.blocks] += round(100 * place * (frame.uses + weights.OWN_FRAME * frame.own))
    if votes.pop((), 0) > votes.total():
        return []
    found: dict[str, Paragraph] = {}
    for blocks, _ in votes.most_common(CONSIDERED):
        text = template = ""
        for gap, row in blocks:
            ruled = library.ruled(library.outdated.get(row, row))
            one = ruled.offered and guarded(evidence, Candidate(ruled.offered, PAST))
            if one and not (
                len(terms(one.text)) > SALUTATION_TERMS and suitability(evidence).offends(one.text)
            ):
                text, template = text + gap + one.text, template + gap + one.template
        if text := text.strip():
            found.setdefault(text, Paragraph(text, side, template.strip()))
    return list(found.values())
