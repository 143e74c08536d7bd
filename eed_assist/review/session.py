"""A lead's review of the team's replies: what there is, how each stands, and ruling on it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from eed_assist.chat import Chat, digest
from eed_assist.errors import UserError
from eed_assist.language.quantities import quantities
from eed_assist.language.terms import terms
from eed_assist.language.words import wording_key
from eed_assist.privacy.filling.repair import repaired
from eed_assist.privacy.wording import Stretch
from eed_assist.progress import Report, silent
from eed_assist.retrieval.articles.index import label
from eed_assist.retrieval.articles.writer import open_articles
from eed_assist.retrieval.index import Reply
from eed_assist.retrieval.pair_search import PairSearch
from eed_assist.retrieval.sync import open_index
from eed_assist.retrieval.vectors.index import VectorIndex
from eed_assist.retrieval.vectors.sync import index_encoder
from eed_assist.review import rule_edits
from eed_assist.review.grouping import ReplyGroup, ReplyGroups
from eed_assist.review.paragraphs import ReviewedParagraphs
from eed_assist.review.phrase_preview import PhrasePreview, phrase_preview
from eed_assist.settings import Home
from eed_assist.store.articles import current_articles
from eed_assist.store.database import connect, writing
from eed_assist.store.rules import APPROVED_ONLY, Kind, Rule, exchange_rules
from eed_assist.suggest.catalog import ReplyCatalog
from eed_assist.suggest.guards.conflicts import USES, conflict_in_uses
from eed_assist.suggest.guards.figures import Conflict
from eed_assist.suggest.rules.rulebook import Rulebook
from eed_assist.text import folded

LISTED = 20_000  # the most used wordings; a search reaches the others
SEARCHED = 500

ReviewStatus = Literal["", "approved", "reworded", "blocked", "outdated", "held back"]
_UNRULED: tuple[ReviewStatus, ...] = ("", "held back", "outdated")


class ReplyStatus(NamedTuple):
    verdict: ReviewStatus
    text: str | None  # as agents now get it; None if they do not
    rules: list[Rule]  # those behind the verdict
    conflict: Conflict | None = None
    unshared: Sequence[Stretch] = ()  # of `wording`
    wording: str = ""  # as the rules leave it


class RulingScope(NamedTuple):
    """What a ruling on one reply touches besides, and what it leaves alone."""

    same: list[Reply]  # other ways in which it was typed
    lookalikes: list[ReplyGroup]


class _RuleChange(NamedTuple):
    added: Sequence[Rule]
    removed: Sequence[Rule]
    revert: Callable[[], None] | None = None  # takes back what was written beside the rules


class ReviewSession:
    def __init__(self, home: Home, report: Report = silent) -> None:
        self.index = open_index(home, report)
        self.vectors = VectorIndex(self.index.folder, index_encoder(home, self.index))
        self.db = connect(home)
        self.articles = open_articles(home, self.db, report)
        self._done: list[_RuleChange] = []
        self._agreeing: set[str] = set()  # replies that were found to be in no conflict
        self._read_rules()

    @cached_property
    def _paragraphs(self) -> ReviewedParagraphs:
        return ReviewedParagraphs(self.index)

    @cached_property
    def _groups(self) -> ReplyGroups:
        """The review opens on its topics, so the replies are grouped only when they are wanted."""
        groups = ReplyGroups()
        for reply in self._paragraphs.among(self.index.commonest(LISTED)):
            groups.add(reply)
        return groups

    def close(self) -> None:
        self.index.close()
        self.vectors.close()
        self.db.close()
        if self.articles:
            self.articles.close()

    def _read_rules(self) -> None:
        self.rules = rule_edits.listed(self.db)
        self.book = Rulebook(self.rules)
        self.catalog = ReplyCatalog(PairSearch(self.index, self.vectors), self.book, self.articles)

    def groups(self, query: str = "") -> list[ReplyGroup]:
        """The groups that hold every word of the query, most used first; else those nearly so."""
        words = terms(query)[:16]
        near = [self._groups.add(reply) for reply in self._containing(query)]
        found = list(self._groups.by_key.values())
        for word in words or folded(query).split():
            found = [group for group in found if word in group.searched]
        if not found:
            return list(dict.fromkeys(near))
        return sorted(found, key=lambda group: (group.uses, group.time), reverse=True)

    def comparable(self, query: str = "") -> list[ReplyGroup]:
        """All that may be outdated: saved replies and articles' passages, then the `groups`."""
        sources = {
            rule.text: f"Saved reply {rule.title}" for rule in self.book.saved_rules.values()
        }
        if index := self.articles:
            passages = index.passages(range(index.metadata.passages))
            sources |= {p.text: f"Article {label(p) or p.id}" for p in passages if not p.internal}
        words = terms(query)
        trusted = [
            ReplyGroup([Reply(digest(text), text, 0, 0, "", "")], source=source.strip())
            for text, source in sources.items()
            if all(word in folded(f"{source} {text}") for word in words)
            and wording_key(text) not in self._groups.by_key
        ]
        return trusted + self.groups(query)

    def _containing(self, text: str) -> list[Reply]:
        return self._paragraphs.whole(self.index.containing(text, SEARCHED))

    def is_unruled(self, group: ReplyGroup) -> bool:
        return self.status(group).verdict in _UNRULED

    def is_held_back(self, group: ReplyGroup) -> bool:
        """Whether it has words that too few chats share."""
        return bool(self.status(group).unshared)

    def is_outdated(self, group: ReplyGroup) -> bool:
        """Whether it has a figure that an article or a saved reply now gives differently."""
        return bool(self._conflict(group))

    def _conflict(self, group: ReplyGroup) -> Conflict | None:
        text = self.book.for_display(group.text)
        if (
            not text
            or text in self._agreeing
            or not self.catalog.facts.known
            or not quantities(text)
        ):
            return None
        latest = max(group.replies, key=lambda reply: reply.time)
        uses = self.index.last_uses(latest.id, USES)
        if not uses and (as_paragraph := self._paragraphs.last_use(group.text)):
            uses = [as_paragraph]
        found = self.catalog.facts.conflict(text)
        if not (found := found or conflict_in_uses(self.catalog, text, uses)):
            self._agreeing.add(text)
        return found

    def rules_holding(self, query: str = "") -> list[Rule]:
        def holds(rule: Rule) -> bool:
            text = folded(f"{rule.kind} {rule.title} {rule.text} {rule.replacement}")
            return all(word in text for word in terms(query))

        return list(filter(holds, self.rules))

    def status(self, group: ReplyGroup) -> ReplyStatus:
        book = self.book
        text, rules = book.rulings(group.text)
        approved = book.approved_as(text) if text else None
        verdict: ReviewStatus = ""
        if text is None:
            verdict = "blocked"
        elif text != group.text and (rules or approved or not book.approved_only):
            verdict = "reworded"
        elif approved:
            verdict = "approved"
        wording = next((r.replacement for r in reversed(rules) if r.replacement), group.text)
        phrases = book.phrase_rules
        rules += (found.rule for found in phrases.found(wording, "reword_phrase"))
        rules += (found.rule for found in phrases.found(phrases.rephrased(wording), "block_phrase"))
        rules += (
            rule
            for rule in (self.rules if approved else ())
            if rule.kind == "approve" and book.for_display(rule.text) == approved
        )
        if conflict := self._conflict(group):
            return ReplyStatus("outdated", None, rules, conflict)
        if text and not book.approved_only and (unshared := self.catalog.wording.unshared(text)):
            left = repaired(text, unshared, str)
            return ReplyStatus("held back", left or None, rules, None, unshared, text)
        return ReplyStatus(verdict, book.for_sending(group.text), rules)

    def preview(self, rule: Rule) -> PhrasePreview:
        saved = (rule.text for rule in self.rules if rule.kind == "saved")
        return phrase_preview(rule, self.index.commonest(), saved, current_articles(self.db))

    def last_use(self, group: ReplyGroup) -> tuple[Chat, int] | None:
        """The masked chat in which it was last used, and its place there."""
        use = self.index.last_use(max(group.replies, key=lambda reply: reply.time).id)
        use = use or self._paragraphs.last_use(group.text)
        chat = self.index.chat(use[0]) if use else None
        return (chat, use[1]) if chat and use and use[1] < len(chat.turns) else None

    def scope(self, text: str) -> RulingScope:
        for reply in self._containing(text):
            self._groups.add(reply)
        group = self._groups.by_key.get(wording_key(text), ReplyGroup())
        same = [reply for reply in group.replies if folded(reply.text) != folded(text)]
        return RulingScope(same, self._groups.lookalikes(text))

    def rule_on(self, groups: Sequence[ReplyGroup], kind: Kind, new: str = "") -> None:
        """Approving a reworded reply keeps its new wording; approving a blocked one frees it.

        Approving an outdated one says that its figure and the other are both right.
        """
        rules = []
        for group in groups:
            status = self.status(group)
            if kind == "approve" and status.conflict:
                text = self.book.for_display(group.text) or group.text
                rules.append(Rule("both_hold", text, status.conflict.sentence))
            elif kind == "reword" and new == group.text:
                rules.append(rule_edits.checked_rule("approve", group.text))
            elif not (kind == "approve" and status.text and any(map(_rewords, status.rules))):
                rules.append(rule_edits.checked_rule(kind, group.text, new))
        if not rules:
            return
        self.add(*rules)
        for now in map(self.status, groups if kind != "block" else ()):
            if now.verdict == "blocked":
                self.undo()
                blocker = now.rules[-1].text
                raise UserError(f"The rule on {blocker!r} would still block it: see Rules.")

    def add(
        self,
        *rules: Rule,
        instead_of: Sequence[Rule] = (),
        also: Callable[[], Callable[[], None]] | None = None,
    ) -> None:
        """`also` writes more in the same transaction, and returns what takes that back."""
        with writing(self.db):
            removed = rule_edits.remove(self.db, instead_of) if instead_of else []
            for rule in rules:
                removed += rule_edits.add(self.db, rule)
            revert = also() if also else None
        self._did(_RuleChange(rules, removed, revert))

    def remove(self, rules: Sequence[Rule]) -> None:
        self._did(_RuleChange([], rule_edits.remove(self.db, rules)))

    def clear(self, group: ReplyGroup) -> None:
        """Take back the rulings on this reply. Those on phrases reach others too, so they stay."""
        rules = self.status(group).rules
        if own := [rule for rule in rules if rule.kind in rule_edits.ON_REPLIES]:
            return self.remove(own)
        if rules:
            raise UserError(f"This comes from the rule on {rules[0].text!r}: see Rules.")
        raise UserError("There is no ruling on this reply to clear.")

    def switch_mode(self) -> None:
        if self.book.approved_only:
            self.remove([r for r in self.rules if (r.kind, r.text) == ("mode", APPROVED_ONLY)])
        else:
            self.add(rule_edits.MODE)

    def undo(self) -> None:
        if not self._done:
            raise UserError("There is nothing to undo.")
        added, removed, revert = self._done[-1]
        with writing(self.db):
            exchange_rules(self.db, added, removed)
            if revert:
                revert()
        self._done.pop()
        self._agreeing.clear()
        self._read_rules()

    def _did(self, change: _RuleChange) -> None:
        self._done.append(change)
        if change.removed or {r.kind for r in change.added} - {*rule_edits.ON_REPLIES, "both_hold"}:
            self._agreeing.clear()  # what articles and saved replies say may have changed
        self._read_rules()


def _rewords(rule: Rule) -> bool:
    return rule.kind == "reword"
