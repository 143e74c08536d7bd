"""What a rule about a phrase would change, counted before it applies."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from eed_assist.article import Article
from eed_assist.retrieval.index import Reply
from eed_assist.store.rules import Rule
from eed_assist.suggest.rules.phrase_rules import PhraseRules

EXAMPLES = 20


@dataclass
class PhrasePreview:
    replies: int = 0  # different ones
    uses: int = 0
    saved: int = 0
    articles: int = 0
    off_subject: list[str] = field(default_factory=list)  # texts with the phrase, left alone
    spellings: Counter[str] = field(default_factory=Counter)  # each with the texts that hold it
    examples: list[tuple[str, str]] = field(default_factory=list)  # a text before and after

    def __bool__(self) -> bool:
        return bool(self.spellings)

    def summary(self) -> Iterator[str]:
        yield (
            f"Past replies: {self.replies:,} (sent {self.uses:,}×). "
            f"Saved replies: {self.saved:,}. Articles: {self.articles:,}."
        )
        yield from (f"{count:>5,}  {words}" for words, count in self.spellings.most_common())
        if self.off_subject:
            yield f"Left alone, as they do not name the subject: {len(self.off_subject):,}"
            yield from (f"       {' '.join(text.split())[:200]}" for text in self.off_subject[:5])


def phrase_preview(
    rule: Rule, replies: Iterable[Reply], saved: Iterable[str], articles: Iterable[Article]
) -> PhrasePreview:
    alone, preview = PhraseRules([rule]), PhrasePreview()
    anywhere = PhraseRules([Rule(rule.kind, rule.text, rule.replacement)])

    def touches(text: str) -> bool:
        spellings = {found.words for found in alone.found(text, rule.kind)}
        for words in sorted(spellings):
            preview.spellings[
                words + f" → {anywhere.rephrased(words)}" * bool(rule.replacement)
            ] += 1
        if rule.title and not spellings and anywhere.found(text, rule.kind):
            preview.off_subject.append(text)
        if spellings and len(preview.examples) < EXAMPLES:
            preview.examples.append((text, alone.rephrased(text)))
        return bool(spellings)

    for reply in replies:
        if touches(reply.text):
            preview.replies += 1
            preview.uses += reply.uses
    preview.saved = sum(map(touches, saved))
    preview.articles = sum(touches(article.text) for article in articles)
    return preview
