"""Applying what the lead and the agent have ruled about replies."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from eed_assist.language.letters import LONG_CHARS
from eed_assist.language.words import wording_key
from eed_assist.store.rules import APPROVED_ONLY, NO_ONE_OFFS, ON_PHRASES, Kind, Rule, title_key
from eed_assist.suggest.rules.part_rules import PartFinder, sentence_run
from eed_assist.suggest.rules.phrase_rules import PhraseRules
from eed_assist.text import folded, printable

_WORDINGS: tuple[Kind, ...] = ("saved", "approve", "reword")
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_COMMONPLACE_CHARS = 24  # a customer may well write "Thank you very much!" too


class Rulebook:
    """Rules come from two sides: the pack, and whoever works in this home.

    A rule on a reply reaches those with the same `wording_key`. A wording that one side saved or
    approved is spared by that side's rules on the others, so a corrected reply outlives the block
    on the wrong one. The other side's rules still hold.
    """

    def __init__(self, rules: Sequence[Rule] = ()) -> None:
        modes = [rule for rule in rules if (rule.kind, rule.text) == ("mode", APPROVED_ONLY)]
        self.approved_only = bool(modes)
        self.one_offs = not modes and ("mode", NO_ONE_OFFS) not in {(r.kind, r.text) for r in rules}
        if any(map(_packed, modes)):  # then no wording but the lead's counts
            worded = (*_WORDINGS, "reword_phrase")
            rules = [rule for rule in rules if _packed(rule) or rule.kind not in worded]

        rules = _without_replaced(rules)

        def of(*kinds: Kind) -> list[Rule]:
            return [rule for rule in rules if rule.kind in kinds]

        self.restricts = bool(modes or of("block", "reword", "block_phrase", "reword_phrase"))
        self.phrase_rules = PhraseRules(of(*ON_PHRASES))
        self._both_hold = {(wording_key(r.text), folded(r.replacement)) for r in of("both_hold")}
        self._blocks = _by_wording(of("block"))
        self._rewordings = _by_wording(of("reword"))
        self._on_replies = of("block", "reword")
        wordings = [(rule.replacement or rule.text, rule) for rule in of(*_WORDINGS)]
        self._spared = {(folded(text), _packed(rule)) for text, rule in wordings}
        self.approved_texts = [*(text for text, _ in wordings), *self.phrase_rules.new_phrases]
        self.for_display = lru_cache(maxsize=4096)(self._for_display)

        self._approved = {
            folded(now): now for text, _ in wordings if (now := self.for_display(text))
        }
        self._approved_by_key = {wording_key(text): text for text in self._approved.values()}
        # Saved replies as they are offered, each with its rule and with its title.
        self.saved_rules = {
            text: rule for rule in of("saved") if (text := self.for_sending(rule.text))
        }
        self.saved = {text: self.redact(rule.title) for text, rule in self.saved_rules.items()}

    def approves(self, template: str) -> bool:
        return folded(template) in self._approved

    def both_hold(self, template: str, sentence: str) -> bool:
        """Whether the lead has said that a reply is right beside this sentence of an article."""
        return (wording_key(template), folded(sentence)) in self._both_hold

    def approved(self) -> list[str]:
        return list(self._approved.values())

    def approved_as(self, template: str) -> str | None:
        """The approved wording that this is, however it is typed."""
        exact = self._approved.get(folded(template))
        return exact or self._approved_by_key.get(wording_key(template))

    def rulings(self, template: str, *, by_parts: bool = True) -> tuple[str | None, list[Rule]]:
        """What `for_display` gives, and the rules about whole replies that made it so."""
        key, applied = folded(template), list[Rule]()
        # A wording may have been reworded in its turn.
        while (rule := self._ruling(key, self._rewordings)) and rule not in applied:
            if block := self._ruling(key, self._blocks, exact=True):
                return None, [*applied, block]
            applied.append(rule)
            template, key = rule.replacement, folded(rule.replacement)
        if by_parts and len(template) >= LONG_CHARS:
            for start, end in reversed(list(self._parts.within(template))):
                part, rules = self.rulings(template[start:end], by_parts=False)
                if rules and all((key, _packed(rule)) in self._spared for rule in rules):
                    continue
                applied += rules
                if part is None:
                    return None, applied
                template = template[:start] + part + template[end:]
        text = self.phrase_rules.rephrased(template)
        block = self._ruling(key, self._blocks)
        if not block and text != template:
            block = self._ruling(folded(text), self._blocks)
        if block:
            return None, [*applied, block]
        text = printable(text)
        return None if self.phrase_rules.found(text, "block_phrase") else text, applied

    @cached_property
    def _parts(self) -> PartFinder:
        """A rule on a paragraph reaches the long replies that hold it.

        New wordings are found too, so that one which extends the old is not extended again.
        """
        texts = (text for rule in self._on_replies for text in (rule.text, rule.replacement))
        return PartFinder(text for text in texts if len(text) > _COMMONPLACE_CHARS)

    def withdraws(self, paragraph: str) -> bool:
        """Whether a paragraph went with a long reply that was blocked, or reworded without it."""
        if not self._on_replies or self.approves(paragraph):
            return False
        run = sentence_run(paragraph)
        return any(run in old and run != old and run not in new for old, new in self._ruled_runs)

    def approves_part(self, paragraph: str) -> bool:
        """Whether a paragraph stands in an approved reply."""
        return sentence_run(paragraph) in self._approved_runs

    @cached_property
    def _ruled_runs(self) -> list[tuple[str, str]]:
        return [(sentence_run(r.text), sentence_run(r.replacement)) for r in self._on_replies]

    @cached_property
    def _approved_runs(self) -> str:
        return "".join(map(sentence_run, self._approved.values()))

    def _for_display(self, template: str) -> str | None:
        """A past reply as it may be shown today: reworded if need be, None if it is blocked."""
        return self.rulings(template)[0]

    def _ruling(
        self, text: str, among: dict[str, list[Rule]], *, exact: bool = False
    ) -> Rule | None:
        """The latest rule on this very text, or else on one that means the same."""
        rules = among.get(wording_key(text), []) if among else []
        same = [rule for rule in rules if folded(rule.text) == text]
        if not same and not exact:
            same = [rule for rule in rules if (text, _packed(rule)) not in self._spared]
        return same[-1] if same else None

    def for_sending(self, template: str) -> str | None:
        """The same for a reply to send, which in approved-only mode must be the lead's wording."""
        shown = self.for_display(template)
        if shown is None or not self.approved_only:
            return shown
        return self.approved_as(shown)

    def redact(self, text: str) -> str:
        """Any past message, with reworded phrases replaced and blocked ones left out.

        The message before a reply may itself be a reply that was ruled on.
        """
        if self.restricts and len(text) > _COMMONPLACE_CHARS:
            shown, applied = self.rulings(text)
            if applied:
                return shown or "[…]"
        return self.phrase_rules.redacted(text)


def _packed(rule: Rule) -> bool:
    return rule.origin == "pack"


def _by_wording(rules: Sequence[Rule]) -> dict[str, list[Rule]]:
    found: dict[str, list[Rule]] = {}
    for rule in rules:
        found.setdefault(wording_key(rule.text), []).append(rule)
    return found


def _without_replaced(rules: Sequence[Rule]) -> list[Rule]:
    """Where both sides saved a reply under one title, the later one stands.

    So it does where two under one title differ only in their figures, as 0.1 kept both.
    """

    def version(rule: Rule) -> tuple[str, str]:
        return title_key(rule), _FIGURE.sub("", folded(rule.text))

    titled = [rule for rule in rules if title_key(rule)]
    side = {title_key(rule): _packed(rule) for rule in titled}
    latest = {version(rule): rule for rule in titled}
    return [
        r
        for r in rules
        if not title_key(r) or (side[title_key(r)] == _packed(r) and latest[version(r)] is r)
    ]
