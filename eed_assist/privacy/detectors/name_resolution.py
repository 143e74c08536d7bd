"""Weighing a chat's name mentions to tell who is who."""

from collections.abc import Sequence, Set

from eed_assist.privacy.detectors.message import MessageAnalysis
from eed_assist.privacy.detectors.names import GREETINGS, NameMention, find_mentions
from eed_assist.privacy.detectors.people import People, natural
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.slots import CONTACTS, IDS, PEOPLE
from eed_assist.privacy.words import (
    AMBIGUOUS_NAMES,
    GIVEN_NAMES,
    dictionary,
    in_dictionary,
    words_of,
)

Located = tuple[MessageAnalysis, NameMention]

_ASKS = ("name", "person", "answer")
_PATIENCE = 6  # how many of the customer's messages may pass before the name that was asked for


def resolve_names(
    people: People,
    messages: Sequence[MessageAnalysis],
    authors: Sequence[tuple[str, bool]],
    handles: str,
) -> None:
    """Add a chat's names to `people`.

    `authors` has each author's name and whether they are an agent. `handles` has the customer's
    e-mail addresses and usernames, in which a name may be found again.
    """
    own_names = {word for author, agent in authors if not agent for word in words_of(author[:200])}
    weak = _from_customer(people, messages, own_names)
    for author, agent in authors:
        people.add_author(author[:200], agent)
    typed = {w for m in messages if not m.agent for mention in m.mentions for w in mention.words}
    for message in (message for message in messages if message.agent):
        for mention in message.mentions:
            kind, first = agent_means(mention, people.lexicon), mention.words[0]
            sure = first in typed or first in GIVEN_NAMES
            sure = sure or (mention.capital and mention.pattern != "addressed")
            if kind and sure and first not in people.cued:
                people.add(mention.text, people.kinds.get(first, kind))
            elif kind and (sure or not _is_plain_word(people, mention)):
                people.suspect(mention.words, people.kinds.get(first, kind))
            weak.append((message, mention))
    if weak:
        _confirm_weak_mentions(people, weak, handles)
    people.add_variants(set().union(*[message.unknown for message in messages]))
    for message, mention in weak:
        if kind := _without_cue(people, message, mention):
            people.suspect(mention.words, kind)
    # In a customer's message a given name alone may be what they ask about, such as a product.
    for message in (message for message in messages if message.agent):
        given = GIVEN_NAMES & message.unknown
        people.suspect([word for word in given if word.title() in message.rest], "person")


def _is_plain_word(people: People, mention: NameMention) -> bool:
    """Whether a word that seems to address someone is only a word, as in "Warmly," or "Gold, red or
    blue".

    That is assumed only once the customer's name is known.
    """
    word = mention.words[0]
    addressed = mention.pattern == "addressed" and "name" in people.values
    return addressed and word not in AMBIGUOUS_NAMES and word in dictionary("en")


def _without_cue(people: People, message: MessageAnalysis, mention: NameMention) -> str:
    """The slot for words that no cue marks as a name, or "".

    They get one if they hold a part of a known name, come with an id or a contact, or start with a
    given name.
    """
    whole, first = _whole_name(mention, people.lexicon), mention.words[0]
    for word in mention.words if whole else ():
        if people.kinds.get(word) in ("name", "person"):
            return people.kinds[word]
    identifies = any(span.kind in IDS or span.kind in CONTACTS for span in message.spans)
    if whole and _rare(mention) and identifies and not message.agent and len(message.words) <= 8:
        return "name"
    return "person" if whole and first in GIVEN_NAMES else ""


def _supplied(people: People, mention: NameMention, kind: str) -> None:
    """Note a name that the customer wrote."""
    if kind == "name" and [*map(people.kinds.get, mention.words)] == ["surname"]:
        return
    people.add(mention.text, kind)
    people.supplied.setdefault(kind, []).append(natural(mention.text))


def _from_customer(
    people: People, messages: Sequence[MessageAnalysis], own_names: Set[str]
) -> list[Located]:
    """Take the customer's strong mentions, and return the others.

    `own_names` are the words of the customer's author field. In "Thank you, Tomasz" such a word is
    a signature, where any other would address the agent.
    """
    asked, patience, previous, lexicon = "", 0, None, people.lexicon
    weak: list[Located] = []
    for message in messages:
        if message.agent:
            if wanted := [ask for ask in message.asks if ask in _ASKS]:
                asked, patience = wanted[0], _PATIENCE if wanted[0] == "name" else 1
            previous = message
            continue
        if message.slots and not (PEOPLE | {"detail"}).isdisjoint(message.slots):
            patience = 0
        # An answer gets a close look even if every word of it is known.
        for one in message.mentions or (find_mentions(message.rest, lexicon) if patience else ()):
            direct = previous is not None and asked in previous.asks
            kind = _customer_means(people, message, one)
            kind = "name" if kind == "agent_name" and one.words[0] in own_names else kind
            if patience and _answers(one, direct, lexicon):
                _supplied(people, one, "detail" if asked == "answer" else asked)
                patience = 0
            elif kind and _is_sure(one):
                _supplied(people, one, kind)
                patience *= kind not in (asked, "detail")
            else:
                if kind:
                    people.suspect(one.words, kind)
                weak.append((message, one))
        patience = max(0, patience - 1)
    return weak


def _is_sure(mention: NameMention) -> bool:
    """Whether a customer's mention is surely a name.

    Customers also greet companies, and "I'm Vegan" or "i am sory" only looks like an introduction.
    """
    if mention.pattern == "presented":
        return mention.capital and _may_be_given_name(mention)
    return mention.pattern != "greeted"


def _may_be_given_name(mention: NameMention) -> bool:
    first = mention.words[0]
    return first in GIVEN_NAMES | AMBIGUOUS_NAMES or not in_dictionary(first, mention.cue)


def _rare(mention: NameMention) -> bool:
    return mention.out_of_vocabulary and not AMBIGUOUS_NAMES.issuperset(mention.words)


def _whole_name(mention: NameMention, lexicon: Lexicon) -> bool:
    """Whether it has the shape of a full name. A surname may well be a known word."""
    opens = mention.words[0] not in lexicon.known or _rare(mention)
    return opens and len(mention.words) in (2, 3) and mention.text.istitle()


def _answers(mention: NameMention, direct: bool, lexicon: Lexicon) -> bool:
    """Whether it is the name that was asked for, in the last message (`direct`) or before."""
    pattern, text = mention.pattern, mention.text
    several, placed = len(mention.words) > 1, pattern not in ("none", "filed")
    if pattern in ("introduced", "related", "username", "answer", "titled"):
        return False
    if not several and (pattern == "greeted" or (text.isupper() and len(text) > 7)):
        return False
    if _rare(mention) and several and (mention.capital or placed):
        return True
    proper = not any(w in lexicon.words and w not in AMBIGUOUS_NAMES for w in mention.words)
    return direct and (
        (pattern == "alone" and (proper or text.istitle()))
        or (placed and proper and mention.capital and (mention.closed or several))
        or (placed and mention.out_of_vocabulary and mention.closed)
    )


def _customer_means(people: People, message: MessageAnalysis, mention: NameMention) -> str:
    pattern, whole = mention.pattern, _whole_name(mention, people.lexicon)
    if pattern == "alone" or (pattern == "set_off" and len(message.words) <= 5):
        return "name" if whole and _rare(mention) and mention.closed and not people.values else ""
    if pattern == "titled" and mention.capital:
        return "person"
    if whole and (pattern == "filed" or (pattern == "presented" and mention.closed)):
        return "name"
    if pattern == "filed" and message.spans and _rare(mention) and len(mention.words) == 2:
        return "name"
    return _either_means(mention, people.lexicon, "name", "agent_name")


def agent_means(mention: NameMention, lexicon: Lexicon) -> str:
    """The slot that a mention in an agent's message stands for, if it is enough alone."""
    pattern, unknown, closed = mention.pattern, mention.out_of_vocabulary, mention.closed
    if pattern == "titled" and (mention.capital or (unknown and closed)):
        return "name" if len(mention.words) > 1 else "surname"
    if pattern == "told" and (mention.capital or closed) and unknown:
        return "name"
    if pattern == "addressed" and unknown and closed and mention.text.istitle():
        adverb = len(mention.text) > 7 and mention.text.endswith(("ly", "ing", "ed"))
        whole = len(mention.words) > 1 and mention.words[0] not in GIVEN_NAMES
        return "" if adverb or whole else "name"
    if pattern == "filed" and closed and _whole_name(mention, lexicon):
        return "person"
    return _either_means(mention, lexicon, "agent_name", "name")


def _either_means(mention: NameMention, lexicon: Lexicon, speaker: str, listener: str) -> str:
    pattern, first, capital = mention.pattern, mention.words[0], mention.capital
    unknown, closed = mention.out_of_vocabulary, mention.closed
    rare = unknown and first not in AMBIGUOUS_NAMES
    proper = first not in lexicon.words or first in AMBIGUOUS_NAMES
    teams = pattern == ("signed" if speaker == "agent_name" else "greeted")
    if teams and lexicon.proper.issuperset(mention.words):
        return ""  # the company signs, and is greeted
    if pattern == "introduced":
        return speaker if proper or capital or closed else ""
    if pattern == "presented" and unknown:
        if capital and natural(mention.text.lower()) == mention.text:
            return speaker if closed or rare else ""
        whole = rare and len(mention.words) == 2 and not first.endswith(("ing", "ed", "ly"))
        return speaker if whole and (closed or speaker == "name") else ""
    if pattern == "greeted":
        return listener if ((capital or unknown) if closed else rare and capital) else ""
    if pattern in ("signed", "related") and capital and proper:
        return speaker if pattern == "signed" else "person"
    if pattern == "username" and rare and len(mention.words) == 1:
        return "username"
    return "detail" if pattern == "answer" and closed and (rare or capital) else ""


def _confirm_weak_mentions(people: People, weak: list[Located], handles: str) -> None:
    """Add the mentions that are too weak alone, but that something else in the chat confirms."""
    lexicon, kinds, values = people.lexicon, people.kinds, people.values
    spoken_to = ("greeted", "addressed")
    addressed = {m.words[0] for message, m in weak if message.agent and m.pattern in spoken_to}
    for message, mention in weak:
        first, several, pattern = mention.words[0], len(mention.words) > 1, mention.pattern
        if not mention.out_of_vocabulary or len(mention.words) > 3:
            continue
        echoed = not message.agent and first in addressed and pattern != "greeted"
        if kinds.get(first) == "name" or kinds.get(mention.words[-1]) == "surname":
            if first in AMBIGUOUS_NAMES and not mention.capital:
                continue
            fuller = "name" not in values or (several and "full_name" not in values)
            is_confirmed = echoed or first in handles or (first in people.cued and several)
            if fuller and is_confirmed and not message.agent:
                people.add(mention.text, "name")
            elif mention.text.istitle() or (not message.agent and pattern != "none"):
                people.suspect(mention.words, "name")
        elif first in kinds or (first in AMBIGUOUS_NAMES and not several):
            continue
        elif lexicon.is_name(first):
            own = pattern in spoken_to if message.agent else several and "name" not in values
            whole = mention.capital or all(map(lexicon.is_name, mention.words))
            people.add(mention.text if whole else first, "name" if own else "person")
        elif pattern == "presented" and mention.closed and not GREETINGS.isdisjoint(message.words):
            if message.agent or _may_be_given_name(mention):
                people.add(mention.text, "agent_name" if message.agent else "name")
        elif (len(first) > 3 and (mention.capital or several) and first in handles) or (
            echoed and (pattern in ("presented", "alone") or (several and pattern != "none"))
        ):
            people.add(mention.text, "person" if "name" in values else "name")
