"""The words that exports use for who is speaking, and the agents that the user names."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from eed_assist.importers.reading import BOT, DELETED, DRAFT, EVENT, NOTE
from eed_assist.text import folded

_WORDS = {
    "customer": "customer client user enduser visitor contact lead requester caller guest human "
    "buyer shopper consumer member inbound incoming in received question kunde kundin cliente "
    "klant клиент 客户 用户 顧客",
    "agent": "agent humanagent liveagent supportagent support staff admin operator assistant "
    "gpt chatgpt model rep representative advisor adviser teammate employee csr "
    "supervisor outbound outgoing out "
    "customerservice customersupport answer mitarbeiter berater agente conseiller atendente "
    "medewerker оператор 客服",
    BOT: "bot chatbot robot ai aiagent automatedagent virtualagent virtualassistant agentbot "
    "custombot automation automated auto autoreply autoresponder trigger workflow template "
    "campaign",
    NOTE: "note notes internal private whisper lightagent notiz",
    EVENT: "system event activity lineitem log notification assignment developer tool function "
    "functioncall toolcall toolresponse observation",
    DRAFT: "draft unsent scheduled",
    DELETED: "deleted redacted removed",
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}
_INTERNAL = re.compile(r"\b(?:notes?|intern(?:al|e)?|private?|whisper|notiz)\b")


@lru_cache(maxsize=4096)
def bare(word: str) -> str:
    """A name or a heading without its letter case, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", word).casefold()))


@lru_cache(maxsize=4096)
def role_of(word: str) -> str | None:
    """The role, the reason to leave the message out, or None for an unknown word."""
    if role := _ROLES.get(bare(word).rstrip("0123456789")):
        return role
    words = word.casefold().replace("_", " ")
    if _INTERNAL.search(words) or bare(word).endswith(("internalnote", "privatenote")):
        return NOTE
    # "Agent (Ann)", "Ann [customer]", "agent:42"
    labelled = {_ROLES.get(bare(part)) for part in re.split(r"[(\[:]| - ", words)} - {None}
    if BOT in labelled or words.endswith(" bot"):
        return BOT
    return labelled.pop() if len(labelled) == 1 else None


class Agents:
    """The speakers that the user named: by name, address, account id or `@domain`."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {folded(unicodedata.normalize("NFC", name)) for name in names}

    def include(self, author: str | None, handle: str | None) -> bool:
        known = [folded(author or ""), folded(handle or "")]
        known += ["@" + name.rpartition("@")[2] for name in known if "@" in name]
        return any(name and name in self._names for name in known)
