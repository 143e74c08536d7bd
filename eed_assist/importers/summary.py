"""What `import` tells the user."""

from collections.abc import Iterator

from eed_assist.importers.job import ImportReport
from eed_assist.importers.run import StoredCounts
from eed_assist.privacy.secrets.cards import CARD, CODE
from eed_assist.privacy.secrets.certain import PASSWORD
from eed_assist.text import printable

_MOST_NAMED = 10
_SECRETS = {CARD: "card numbers", CODE: "security codes and PINs", PASSWORD: "passwords"}
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def summary(findings: ImportReport, stored: StoredCounts, *, dry_run: bool) -> str:
    return printable("\n".join(_lines(findings, stored, dry_run))) if findings.formats else ""


def _lines(findings: ImportReport, stored: StoredCounts, dry_run: bool) -> Iterator[str]:
    formats = (
        title + (f" ({files:,} files)" if files > 1 else "")
        for title, files in findings.formats.items()
    )
    yield f"Format: {', '.join(formats)}"
    saved = stored.saved or stored.saved_before
    if stored.new or stored.updated or stored.unchanged or not saved:
        changed = f"{stored.new:,} new, {stored.updated:,} updated"
        yield f"Chats: {changed}, {stored.unchanged:,} unchanged"
    if saved:
        yield f"Saved replies: {stored.saved:,} new, {stored.saved_before:,} unchanged"
    if stored.saved_replaced:
        yield f"Saved replies replaced by one with the same title: {stored.saved_replaced:,}"
    if stored.joined:
        yield f"Stored chats that turned out to be parts of others: {stored.joined:,}"
    if stored.superseded:
        yield f"Live chats replaced by the helpdesk's version: {stored.superseded:,}"
    if findings.unanswered:
        yield f"Chats with no reply from an agent: {findings.unanswered:,}"
    if stored.secrets:
        kinds = (
            f"{name} {stored.secrets[slot]:,}"
            for slot, name in _SECRETS.items()
            if stored.secrets[slot]
        )
        yield f"Secrets removed: {stored.secrets.total():,} ({', '.join(kinds)})"
    if stored.expired:
        yield f"Chats erased as older than the retention period: {stored.expired:,}"

    left_out = findings.left_out.copy()
    left_out["chats that were erased with `forget`"] = stored.erased
    left_out["erased beginnings of reopened chats"] = stored.shortened
    if +left_out:
        yield "Left out:"
        yield from (f"  {reason}: {count:,}" for reason, count in (+left_out).most_common())
        yield from (f"    {problem}" for problem in findings.skipped[:_MOST_NAMED])
    yield from (f"Warning: {warning}" for warning in findings.warnings[:_MOST_NAMED])
    for name, order in list(findings.assumed.items())[:_MOST_NAMED]:
        yield f"Dates in {name} were read {_ORDERS[order]}; if that is wrong, pass --date-order."
    if findings.questions_and_answers:
        yield (
            "This looks like a table of questions and answers. As chats, an answer is suggested "
            "only where several share its wording. To trust every answer, import it with --saved."
        )
    if stored.sample:
        yield "Sample:"
        for label, text in zip(("Customer:", "Agent:"), stored.sample, strict=True):
            line = " ".join(text.split())
            yield f"  {label:9} {line if len(line) <= 160 else line[:157] + '...'}"
    if dry_run:
        yield "Nothing was stored (--dry-run)."
