"""The chat that a reply is wanted for, as it was read, and what there is to answer it from."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from eed_assist.chat import Turn
from eed_assist.generation.generator import Generator
from eed_assist.language.message import MessageReading
from eed_assist.language.questions import latest_messages
from eed_assist.language.terms import MAX_CHARS, terms
from eed_assist.privacy.masker import MaskedChat
from eed_assist.privacy.slots import PEOPLE, SLOT
from eed_assist.retrieval.articles.index import ArticleIndex
from eed_assist.suggest.catalog import ReplyCatalog


@dataclass(frozen=True)
class SuggestionContext:
    turns: Sequence[Turn]  # as written
    masked: MaskedChat
    message: MessageReading
    catalog: ReplyCatalog
    generator: Generator | None = None
    without: Set[int] = frozenset()  # ids of replies that the agent has ruled out
    one_offs: bool = False  # wording that few customers share may be offered, marked
    sign_off: str = ""  # the agent's own
    one_paragraph: bool = False  # a single paragraph of a longer reply is all that is wanted
    held_out: int | None = None  # when a past chat is replayed, its key
    record_check: str = ""  # why a reply that rests on the customer's record must be read first


def searched_turns(masked: MaskedChat, articles: ArticleIndex | None) -> list[Turn]:
    """The masked turns. A latest message stays as written if it lost only words of the articles.

    Masking may take a product for a person, as in "Tent Warranty", and nothing would be found.
    """
    turns = list(masked.turns)
    for place in latest_messages(turns):
        text, written = turns[place].text, masked.messages[place].text
        if articles and text != written and PEOPLE.issuperset(SLOT.findall(text)):
            lost = set(terms(written[:MAX_CHARS])) - set(terms(SLOT.sub(" ", text[:MAX_CHARS])))
            if all(map(articles.knows, lost)):
                turns[place] = Turn("customer", written)
    return turns
