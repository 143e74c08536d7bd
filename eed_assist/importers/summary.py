"""What `import` tells the user."""

from collections.abc import Iterator

from eed_assist.importers.job import Findings
from eed_assist.text import printable

_MOST_NAMED = 10
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def summary(findings: Findings, *, dry_run: bool) -> str:
    return printable("\n".join(_lines(findings, dry_run))) if findings.formats else ""


def _lines(findings: Findings, dry_run: bool) -> Iterator[str]:
    stored = findings.stored
    formats = (
        title + (f" ({files:,} files)" if files > 1 else "")
        for title, files in findings.formats.items()
    )
    yield f"Format: {', '.join(formats)}"
    saved = findings.saved or findings.saved_before
    if stored.new or stored.updated or stored.unchanged or not saved:
        changed = f"{stored.new:,} new, {stored.updated:,} updated"
        yield f"Chats: {changed}, {stored.unchanged:,} unchanged"
    if saved:
        yield f"Saved replies: {findings.saved:,} new, {findings.saved_before:,} unchanged"
    if stored.superseded:
        yield f"Live chats replaced by the helpdesk's version: {stored.superseded:,}"
    if findings.unanswered:
        yield f"Chats with no reply from an agent: {findings.unanswered:,}"

    left_out = findings.left_out.copy()
    left_out["chats that were erased with `forget`"] = stored.erased
    if +left_out:
        yield "Left out:"
        yield from (f"  {reason}: {count:,}" for reason, count in (+left_out).most_common())
        yield from (f"    {problem}" for problem in findings.skipped[:_MOST_NAMED])
    yield from (f"Warning: {warning}" for warning in findings.warnings[:_MOST_NAMED])
    for name, order in list(findings.assumed.items())[:_MOST_NAMED]:
        yield f"Dates in {name} were read {_ORDERS[order]}; if that is wrong, pass --date-order."
    if stored.sample:
        yield "Sample:"
        for label, text in zip(("Customer:", "Agent:"), stored.sample, strict=True):
            line = " ".join(text.split())
            yield f"  {label:9} {line if len(line) <= 160 else line[:157] + '...'}"
    if dry_run:
        yield "Nothing was stored (--dry-run)."
