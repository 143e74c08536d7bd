"""Rules about phrases, in all their spellings, each for any reply or for those on one subject."""

from collections.abc import Sequence
from typing import NamedTuple

from eed_assist.language.quantities import respellings
from eed_assist.language.words import content_stems, content_words, forms
from eed_assist.sentences import sentence_pieces
from eed_assist.store.rules import ON_PHRASES, Kind, Rule
from eed_assist.suggest.rules.matching import Phrases, Rephraser, spelling


class PhraseFound(NamedTuple):
    rule: Rule
    words: str  # as the text has them


class _SubjectRules:
    """The rules that are limited to one subject, or those that are limited to none."""

    def __init__(self, subject: str, rules: Sequence[Rule]) -> None:
        self._subjects = [content_words(part) for part in subject.split(",") if part.strip()]
        self._rules: dict[tuple[Kind, str], tuple[str, Rule]] = {}  # with each spelling's new words
        # What a rule names itself goes before another rule's respelling.
        for rule in rules:
            for old, new in respellings(rule.text, rule.replacement).items():
                self._rules[rule.kind, spelling(old)] = new, rule
        self._rules |= {
            (rule.kind, spelling(rule.text)): (rule.replacement, rule) for rule in rules
        }
        self.phrases = {
            kind: Phrases(old.replace("\0", " ") for of, old in self._rules if of == kind)
            for kind in ON_PHRASES
        }
        reworded = self.phrases["reword_phrase"].phrases
        typed = {spelling(rule.text): rule.text for rule in rules}
        self.changes = {
            typed.get(spelling(old), old): self._rules["reword_phrase", spelling(old)][0]
            for old in reworded
        }
        self.rephrase = Rephraser(self.changes)

    def parts(self, text: str, kind: Kind) -> list[tuple[str, bool]]:
        """The text in pieces, each with whether these rules hold in it.

        Where a sentence with the phrase names the subject, the reply's others are about something
        else: "Return it within 30 days. The warranty lasts 30 days."
        """
        pattern = self.phrases[kind].pattern
        if not self._subjects:
            return [(text, True)]
        if not pattern.search(text) or not self._names(text):
            return [(text, False)]
        parts = [
            (one, bool(pattern.search(one)) and self._names(one)) for one in sentence_pieces(text)
        ]
        return parts if any(holds for _, holds in parts) else [(text, True)]

    def _names(self, text: str) -> bool:
        words = content_words(text)
        held = {form for word in words for form in forms(word)}

        def holds(wanted: str) -> bool:
            start = content_stems(wanted)
            return bool(forms(wanted) & held) or any(word.startswith(start) for word in words)

        return any(wanted and all(map(holds, wanted)) for wanted in self._subjects)

    def found(self, text: str, kind: Kind) -> list[PhraseFound]:
        phrases = self.phrases[kind]
        return [
            PhraseFound(self._rules[kind, spelling(phrases.which(match))][1], match[0])
            for part, holds in (self.parts(text, kind) if phrases.phrases else ())
            for match in (phrases.pattern.finditer(part) if holds else ())
        ]


class PhraseRules:
    def __init__(self, rules: Sequence[Rule]) -> None:
        # Those on one subject go first, and leave nothing for a general rule on the same phrase.
        subjects = sorted({rule.title for rule in rules}, reverse=True)
        self._subjects = [
            _SubjectRules(subject, [rule for rule in rules if rule.title == subject])
            for subject in subjects
        ]
        self.new_phrases = [new for group in self._subjects for new in group.changes.values()]
        # A draft may not have come to its subject yet, so completion avoids them all.
        self.unwanted = Phrases(
            phrase
            for group in self._subjects
            for kind in ("block_phrase", "reword_phrase")
            for phrase in group.phrases[kind].phrases
        ).pattern

    def found(self, text: str, kind: Kind) -> list[PhraseFound]:
        return [one for group in self._subjects for one in group.found(text, kind)]

    def rephrased(self, text: str) -> str:
        for group in self._subjects:
            parts = group.parts(text, "reword_phrase")
            text = "".join(group.rephrase(part) if holds else part for part, holds in parts)
        return text

    def redacted(self, text: str) -> str:
        """The text with reworded phrases replaced and blocked ones left out."""
        text = self.rephrased(text)
        for group in self._subjects:
            blocked, parts = (
                group.phrases["block_phrase"].pattern,
                group.parts(text, "block_phrase"),
            )
            text = "".join(blocked.sub("[…]", part) if holds else part for part, holds in parts)
        return text
