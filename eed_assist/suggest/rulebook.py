"""Applying what the lead and the agent have ruled about replies."""

from collections.abc import Sequence
from functools import lru_cache

from eed_assist.store.rules import APPROVED_ONLY, Kind, Rule
from eed_assist.suggest.matching import Phrases, Rephraser, Twins
from eed_assist.text import folded, printable

_WORDINGS: tuple[Kind, ...] = ("saved", "approve", "reword")
_ANYONES_CHARS = 24  # a customer may well write "Thank you very much!" too


class Rulebook:
    """Rules come from two sides: the pack, and whoever works in this home.

    A wording that one side saved or approved is spared by that side's rules about its near-twins,
    so a corrected reply outlives the block on the wrong one. The other side's rules still hold.
    """

    def __init__(self, rules: Sequence[Rule] = ()) -> None:
        modes = [rule for rule in rules if (rule.kind, rule.text) == ("mode", APPROVED_ONLY)]
        self.approved_only = bool(modes)
        if any(map(_packed, modes)):  # then no wording but the lead's counts
            worded = (*_WORDINGS, "reword_phrase")
            rules = [rule for rule in rules if _packed(rule) or rule.kind not in worded]

        def of(*kinds: Kind) -> list[Rule]:
            return [rule for rule in rules if rule.kind in kinds]

        self.restricts = bool(of("block", "reword", "block_phrase", "reword_phrase", "mode"))
        self.check = Phrases(rule.text for rule in of("check"))
        self.blocked_phrases = Phrases(rule.text for rule in of("block_phrase"))
        new_phrases = {rule.text: rule.replacement for rule in of("reword_phrase")}
        self.rephrase = Rephraser(new_phrases)
        self.old_phrases = self.rephrase.old
        self._blocks = Twins((folded(rule.text), rule) for rule in of("block"))
        self._rewordings = Twins((folded(rule.text), rule) for rule in of("reword"))
        wordings = [(rule.replacement or rule.text, rule) for rule in of(*_WORDINGS)]
        self._spared = {(folded(text), _packed(rule)) for text, rule in wordings}
        self.vouched = [*(text for text, _ in wordings), *new_phrases.values()]
        self.show = lru_cache(maxsize=4096)(self._show)

        self._approved = {folded(now): now for text, _ in wordings if (now := self.show(text))}
        self._near_approved = Twins(self._approved.items())
        self.saved = {
            text: self.censor(rule.title) for rule in of("saved") if (text := self.offer(rule.text))
        }

    def approves(self, template: str) -> bool:
        return folded(template) in self._approved

    def approved(self) -> list[str]:
        return list(self._approved.values())

    def approved_as(self, template: str) -> str | None:
        """The approved wording that this is, or is a near-twin of."""
        return next((text for _, text in self._near_approved.of(folded(template))), None)

    def rulings(self, template: str) -> tuple[str | None, list[Rule]]:
        """What `show` gives, and the rules about whole replies that made it so."""
        key, applied = folded(template), list[Rule]()
        # A wording may have been reworded in its turn.
        while (rule := self._ruling(key, self._rewordings)) and rule not in applied:
            if block := self._ruling(key, self._blocks, exact=True):
                return None, [*applied, block]
            applied.append(rule)
            template, key = rule.replacement, folded(rule.replacement)
        text = self.rephrase(template)
        block = self._ruling(key, self._blocks)
        if not block and text != template:
            block = self._ruling(folded(text), self._blocks)
        if block:
            return None, [*applied, block]
        text = printable(text)
        return None if self.blocked_phrases.within(text) else text, applied

    def _show(self, template: str) -> str | None:
        """A past reply as it may be shown today: reworded if need be, None if it is blocked."""
        return self.rulings(template)[0]

    def _ruling(self, key: str, among: Twins[Rule], *, exact: bool = False) -> Rule | None:
        for twin, rule in among.of(key):
            if twin == key or not (exact or (key, _packed(rule)) in self._spared):
                return rule
        return None

    def offer(self, template: str) -> str | None:
        """The same for a reply to send, which in approved-only mode must be the lead's wording."""
        shown = self.show(template)
        if shown is None or not self.approved_only:
            return shown
        return self.approved_as(shown)

    def censor(self, text: str) -> str:
        """Any past message, with reworded phrases replaced and blocked ones left out.

        The message before a reply may itself be a reply that was ruled on.
        """
        if self.restricts and len(text) > _ANYONES_CHARS:
            shown, applied = self.rulings(text)
            if applied:
                return shown or "[…]"
        return self.blocked_phrases.pattern.sub("[…]", self.rephrase(text))


def _packed(rule: Rule) -> bool:
    return rule.origin == "pack"
