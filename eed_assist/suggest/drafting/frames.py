"""The greeting and the closing of a mail, as this team and this agent write them."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import Literal, NamedTuple

from eed_assist.language.identification import vote
from eed_assist.language.letters import GAP, OWN_NAMES
from eed_assist.language.terms import terms
from eed_assist.privacy.filling.repair import without_sentences
from eed_assist.privacy.slots import SLOT, slot
from eed_assist.privacy.tokens import tokenised
from eed_assist.suggest.catalog import ReplyCatalog
from eed_assist.suggest.results import Paragraph
from eed_assist.suggest.sources.evidence import Evidence
from eed_assist.text import folded

LATEST, VOTERS, OFFERED = 300, 12, 5  # letters that are read, hits that vote, and ways to offer
FEWEST_LETTERS = 3  # with fewer framed replies, a team that has chats writes no mail
OWN_LETTER = 50  # how many of the team's letters one by this agent, in the app, counts for
OTHER_PLACE = 0.05  # a first reply's greeting as evidence for a later one's, and the other way
AGENT = slot("agent_name")
GREETING = f"Hello {slot('name')},"  # where there is no past mail to learn one from

Side = Literal["opening", "closing"]


class PastFrame(NamedTuple):
    opening: str
    closing: str
    language: str
    follows: bool  # the agent had written in the thread before
    own: bool


def wants_frame(evidence: Evidence) -> bool:
    """Whether the message is a mail. A team may chat as well."""
    context = evidence.context
    catalog, letters = context.catalog, _past_frames(context.catalog).total()
    if context.one_paragraph or (catalog.index.pairs and letters < FEWEST_LETTERS):
        return False
    like = catalog.index.replies(evidence.matches.hits.replies[:VOTERS])
    framed = sum(catalog.letter(reply.text).body != reply.text for reply in like)
    return context.message.is_mail or 2 * framed > len(like)


def frame(
    evidence: Evidence, offends: Callable[[str], bool]
) -> tuple[list[Paragraph], list[Paragraph]]:
    """The ways to open and the ways to close, best first."""
    openings, closings = (_usual(evidence, side, offends) for side in ("opening", "closing"))
    fill = evidence.context.masked.fill
    if not closings or AGENT not in closings[0]:  # importing cuts most signatures
        closings = [*(_signed(evidence, one) for one in closings or [""]), *closings[:1]]
    if not openings and not _past_frames(evidence.context.catalog):
        openings = [GREETING]

    def filled(templates: list[str], side: Side) -> list[Paragraph]:
        found = {
            fill(one).strip(): one for one in reversed(templates) if one and fill(one) != AGENT
        }
        return [Paragraph(text, side, found[text]) for text in reversed(found) if text]

    return filled(openings, "opening"), filled(closings, "closing")


def _signed(evidence: Evidence, closing: str) -> str:
    """With the agent's sign-off and name under it, as far as they are set and not yet there."""
    if AGENT in closing:
        return closing
    context, lines = evidence.context, []
    usual = vote((one.language, count) for one, count in _past_frames(context.catalog).items())
    if evidence.past.language in ("", usual):
        sign_off = context.catalog.rules.for_display(context.sign_off) or ""
        if folded(sign_off) not in folded(context.masked.fill(closing)):
            lines.append(sign_off)
    name = context.masked.fill(AGENT)
    if name != AGENT and not set(terms(name)) & set(terms(context.masked.fill("".join(lines)))):
        lines.append(AGENT)
    return (closing + GAP + "\n".join(lines)).strip()


def _usual(evidence: Evidence, side: Side, offends: Callable[[str], bool]) -> list[str]:
    """Those of past replies, without any sentence that may not be offered."""
    context, language = evidence.context, evidence.past.language
    rules = context.catalog.rules
    follows = any(turn.role == "agent" for turn in context.turns)
    votes: Counter[str] = Counter()
    for one, count in _past_frames(context.catalog).items():
        if not language or one.language == language:
            weight = (OWN_LETTER if one.own else 1) * (1 if one.follows == follows else OTHER_PLACE)
            votes[getattr(one, side)] += count * round(100 * weight)
    if votes.pop("", 0) > votes.total():  # the usual way is to have none
        return []

    def allowed(sentence: str) -> str | None:
        slots = set(SLOT.findall(sentence))
        # A customer's name has no place in a closing's signature.
        if not slots <= OWN_NAMES or context.catalog.wording.unshared(sentence):
            return None
        if not slots and not sentence.endswith(",") and offends(sentence):
            return None
        ruled = rules.for_display(sentence)
        return None if ruled and rules.approved_only and not rules.approves_part(ruled) else ruled

    found = []
    for text, _ in votes.most_common(OFFERED):
        kept = [allowed(text[one.start : one.end]) for one in tokenised(text)]
        found.append(without_sentences(text, kept))
    return list(filter(None, found))


@lru_cache(maxsize=1)
def _past_frames(catalog: ReplyCatalog) -> Counter[PastFrame]:
    """How many of the latest replies have each greeting and closing."""
    found: Counter[PastFrame] = Counter()
    for reply, key, position in catalog.index.latest_letters(LATEST):
        letter = catalog.letter(reply.text)
        chat = catalog.index.chat(key) if letter.body != reply.text else None
        if chat and position < len(chat.turns):
            follows = any(turn.role == "agent" for turn in chat.turns[:position])
            own = bool(chat.turns[position].outcome)
            found[PastFrame(letter.opening, letter.closing, reply.language, follows, own)] += 1
    return found
