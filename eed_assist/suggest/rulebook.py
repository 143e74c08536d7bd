"""Applying what the lead and the agent have ruled about replies."""

import re
from collections.abc import Iterable, Sequence

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

from eed_assist.store.rules import APPROVED_ONLY, Kind, Rule
from eed_assist.text import TWIN, UNSPACED, folded, printable

_GAP = re.compile(r"[\s\-‐‑–]+")
_SPACED_LETTER = re.compile(rf"[^\W{UNSPACED}]")


class Phrases:
    """Finds phrases as whole words, whatever their case, and with hyphens or spaces between."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self.phrases = sorted({p.strip() for p in phrases if p.strip()}, key=lambda p: (-len(p), p))
        either = "|".join(f"({_phrase_pattern(phrase)})" for phrase in self.phrases)
        self.pattern = re.compile(either or "(?!)", re.IGNORECASE)

    def which(self, match: re.Match[str]) -> str:
        return self.phrases[(match.lastindex or 1) - 1]


def _phrase_pattern(phrase: str) -> str:
    edge = _SPACED_LETTER.pattern
    body = _GAP.pattern.join(re.escape(part) for part in _GAP.split(phrase))
    before = f"(?<!{edge})" if _SPACED_LETTER.match(phrase[0]) else ""
    after = f"(?!{edge})" if _SPACED_LETTER.match(phrase[-1]) else ""
    return before + re.sub("['’]", "['’]", body) + after


class Rulebook:
    def __init__(self, rules: Sequence[Rule] = ()) -> None:
        def of(*kinds: Kind) -> list[Rule]:
            return [rule for rule in rules if rule.kind in kinds]

        self.approved_only = any(rule.text == APPROVED_ONLY for rule in of("mode"))
        self.check = Phrases(rule.text for rule in of("check"))
        self.blocked_phrases = Phrases(rule.text for rule in of("block_phrase"))
        self._new_phrases = {rule.text.strip(): rule.replacement for rule in of("reword_phrase")}
        self.old_phrases = Phrases(self._new_phrases)
        self._blocked = [folded(rule.text) for rule in of("block")]
        self._reworded = {folded(rule.text): rule.replacement for rule in of("reword")}
        # An agent's own saved replies are not the lead's word; imported and packed ones are.
        vetted = [rule.text for rule in of("approve")] + list(self._reworded.values())
        vetted += [rule.text for rule in of("saved") if rule.origin != "live"]
        self._approved = {folded(text): text for text in vetted}
        self.vouched = [*(rule.text for rule in of("saved", "approve")), *self._reworded.values()]
        self.vouched += self._new_phrases.values()
        self.saved = {text: rule.title for rule in of("saved") if (text := self.offer(rule.text))}
        self.restricts = bool(of("block", "reword", "block_phrase", "reword_phrase", "mode"))

    def approves(self, template: str) -> bool:
        return folded(template) in self._approved

    def approved(self) -> list[str]:
        return [text for template in self._approved.values() if (text := self.offer(template))]

    def show(self, template: str) -> str | None:
        """A past reply as it may be shown today: reworded if need be, None if it is blocked."""
        key = folded(template)
        if key not in self._approved and (old := _twin(key, self._reworded)):
            template = self._reworded[old]
        template = self.rephrase(template)
        if _twin(key, self._blocked) or self.blocked_phrases.pattern.search(template):
            return None
        return printable(template)

    def offer(self, template: str) -> str | None:
        """The same for a reply to send, which in approved-only mode must be the lead's wording."""
        if self.approved_only:
            key = folded(template)
            if key not in self._approved and not _twin(key, self._reworded):
                twin = _twin(key, self._approved)
                return self.show(self._approved[twin]) if twin else None
        return self.show(template)

    def rephrase(self, text: str) -> str:
        old = self.old_phrases
        return old.pattern.sub(lambda match: self._new_phrases[old.which(match)], text)

    def censor(self, text: str) -> str:
        """Any past message, with reworded phrases replaced and blocked ones left out."""
        return self.blocked_phrases.pattern.sub("[…]", self.rephrase(text))


def _twin(key: str, among: Iterable[str]) -> str | None:
    if not among:
        return None
    found = extractOne(
        key, list(among), scorer=Levenshtein.normalized_similarity, score_cutoff=TWIN
    )
    return found[0] if found else None
