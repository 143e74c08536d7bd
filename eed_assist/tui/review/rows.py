"""How replies and rules read in the review's list, and in the part below it."""

from collections.abc import Iterable

from textual.content import Content

from eed_assist.chat import Chat
from eed_assist.privacy.wording import Stretch
from eed_assist.review.grouping import ReplyGroup
from eed_assist.review.session import ReplyStatus
from eed_assist.store.rules import NO_ONE_OFFS, ON_PHRASES, Rule
from eed_assist.tui import words
from eed_assist.tui.words import MUTED, plain, with_slots

_VARIANTS_SHOWN = 30
_COLUMNS_CELLS, _CELLS_BEFORE_MARK = 38, 12  # beside a reply, and before a mark that is far into it
_VERDICTS = {
    "": ("", ""),
    "approved": ("✓ approved", "$success"),
    "reworded": ("→ reworded", "$primary"),
    "blocked": ("✗ blocked", "$error"),
    "held back": ("held back", MUTED),
    "outdated": ("≠ outdated", "$warning"),
}
KINDS = {
    "mode": ("mode", "$warning", "Only approved, reworded and saved replies are suggested."),
    "block_phrase": ("✗ phrase", "$error", "No reply with this phrase is suggested."),
    "reword_phrase": ("→ phrase", "$primary", "The phrase is replaced wherever it stands."),
    "check": ("! check", "$warning", 'Replies with this phrase are marked "check first".'),
    "approve": (*_VERDICTS["approved"], "It is trusted, and suggested in approved-only mode too."),
    "reword": (*_VERDICTS["reworded"], "It takes the new wording, however it was typed."),
    "block": (*_VERDICTS["blocked"], "It is not suggested, however it was typed."),
    "both_hold": ("= both hold", "$success", "It is suggested although this differs from it."),
    "saved": ("★ saved", "$secondary", "It is found by search, and suggested where it fits."),
}
REPLY_COLUMNS = f" {'uses':>7}  {'last used':<10}  {'ruling':<10}  reply, and +other spellings"
RULE_COLUMNS = f" {'rule':<12}text"


def reply_row(group: ReplyGroup, status: ReplyStatus, width: int) -> Content:
    verdict, colour = _VERDICTS[status.verdict]
    text = with_slots((status.verdict == "reworded" and status.text) or group.text, "italic")
    if status.unshared:
        text = with_unshared(status.wording, status.unshared)
        start, end = status.unshared[0]
        if end > width - _COLUMNS_CELLS and start > _CELLS_BEFORE_MARK:
            text = "…" + text[start - _CELLS_BEFORE_MARK :]
    elif status.verdict == "blocked":
        text = text.stylize(f"strike {MUTED}")
    others = len(group.replies) - 1
    left = Content.assemble(
        f" {group.uses:>7,}  ",
        plain(f"{group.time or '-':<10}  ", MUTED),
        (f"{verdict:<12}", colour),
    )
    return words.spread(left + text, plain(f"+{others} " if others else "", MUTED), width)


def reply_detail(group: ReplyGroup, status: ReplyStatus, use: tuple[Chat, int] | None) -> Content:
    parts = [with_slots(group.text, "italic").stylize_before("bold")]
    if status.unshared:
        why = "Too few chats share the marked words. If they are no customer's, a approves them."
        parts = [
            with_unshared(status.wording, status.unshared).stylize_before("bold"),
            plain(why, MUTED),
        ]
    if group.source:
        parts.append(plain(group.source, MUTED))
    if conflict := status.conflict:
        parts.append(labelled(f"{conflict.source} says", conflict.sentence, "$warning"))
        why = f"nothing, until “{conflict.old}” is updated or you say that both are right"
        parts.append(labelled("Agents get", why, "$primary"))
    elif status.text != group.text:
        parts.append(labelled("Agents get", status.text or "nothing", "$primary"))
    phrases = (rule.text for rule in status.rules if rule.kind.endswith("phrase"))
    parts += (labelled("Rule on the phrase", phrase, "$warning") for phrase in phrases)
    if use:
        parts.append(labelled("Last sent after", use[0].turns[use[1] - 1].text[:300], "$accent"))
    others = group.replies[1:]
    parts += (labelled(f"Also ×{one.uses:,}", one.text, MUTED) for one in others[:_VARIANTS_SHOWN])
    if len(others) > _VARIANTS_SHOWN:
        parts.append(plain(f"and {len(others) - _VARIANTS_SHOWN:,} more", MUTED))
    return words.lines(parts)


def rule_row(rule: Rule, width: int) -> Content:
    label, colour, _ = KINDS[rule.kind]
    text = Content.styled(f" {label:<12}", colour) + with_slots(rule.text, "italic")
    if rule.replacement:
        text += plain("  →  ", "$primary") + with_slots(rule.replacement, "italic")
    if rule.title and rule.kind in ON_PHRASES:
        text += plain(f"  about {rule.title}", MUTED)
    return words.spread(text, plain("pack " * (rule.origin == "pack"), MUTED), width)


def rule_detail(rule: Rule) -> Content:
    parts = [with_slots(rule.text, "italic").stylize_before("bold")]
    second = "Beside" if rule.kind == "both_hold" else "Becomes"
    third = "Only about" if rule.kind in ON_PHRASES else "Title"
    for label, text in (second, rule.replacement), (third, rule.title):
        if text:
            parts.append(labelled(label, text, "$primary"))
    stops_one_offs = (rule.kind, rule.text) == ("mode", NO_ONE_OFFS)
    meaning = "One-offs are not suggested." if stops_one_offs else KINDS[rule.kind][2]
    return words.lines([*parts, plain(meaning, MUTED)])


def with_unshared(wording: str, unshared: Iterable[Stretch]) -> Content:
    text = with_slots(wording, "italic")
    for start, end in unshared:
        text = text.stylize(words.OPEN_SLOT, start, end)
    return text


def labelled(label: str, text: str, colour: str) -> Content:
    return plain(f"{label}: ", colour) + with_slots(text, "italic")
