"""`suggest --jsonl`: one request a line in, one answer a line out."""

import codecs
from collections.abc import Iterator
from typing import IO, Any

import msgspec

from eed_assist.chat import Source, Turn
from eed_assist.errors import UserError
from eed_assist.language.questions import with_subject
from eed_assist.suggest.assistant import Assistant
from eed_assist.suggest.results import Answer, Paragraph

MAX_LINE_BYTES = 4_000_000


class Request(msgspec.Struct):
    turns: tuple[Turn, ...]
    draft: str | None = None
    subject: str | None = None
    one_offs: bool = False
    record: dict[str, Any] | None = None


_decode = msgspec.json.Decoder(Request).decode


def serve(assistant: Assistant, requests: IO[bytes], out: IO[bytes], source: Source | None) -> None:
    for line in _lines(requests):
        try:
            response = _respond(assistant, line, source)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            response = {"error": f'A request reads {{"turns": [...]}}; this one fails: {error}'}
        except UserError as error:
            response = {"error": str(error)}
        out.write(msgspec.json.encode(response) + b"\n")
        out.flush()


def _respond(assistant: Assistant, line: bytes | None, source: Source | None) -> dict[str, Any]:
    if line is None:
        raise UserError(f"A request may hold {MAX_LINE_BYTES:,} bytes: send fewer turns.")
    request = _decode(line.removeprefix(codecs.BOM_UTF8))
    turns = with_subject(request.turns, request.subject or "")
    assistant.reload(quick=request.draft is not None)
    if request.draft is not None:
        completion = assistant.complete(turns, request.draft, source=source, record=request.record)
        return {"completion": completion}
    one_offs, record = request.one_offs, request.record
    return as_json(assistant.suggest(turns, source=source, one_offs=one_offs, record=record))


def as_json(answer: Answer) -> dict[str, Any]:
    return (
        {
            "suggestions": [
                {
                    "text": s.text,
                    "source": s.source,
                    "confidence": round(s.confidence, 3),
                    "cue": s.cue,
                    "check": s.check,
                }
                | ({"title": s.title} if s.title else {})
                | ({"unshared": s.unshared} if s.unshared else {})
                | ({"paragraphs": list(map(_paragraph, s.paragraphs))} if s.paragraphs else {})
                for s in answer.suggestions
            ],
            "exemplars": [
                {"chat": e.chat, "context": e.context, "reply": e.reply, "weight": e.weight}
                | ({"outdated": e.outdated} if e.outdated else {})
                for e in answer.exemplars
            ],
            "articles": [
                {"id": p.id, "title": p.title, "text": p.text, "url": p.url or None}
                | ({"heading": p.heading} if p.heading else {})
                | ({"internal": True} if p.internal else {})
                for p in answer.articles
            ],
            "weighed_by": answer.weighed_by,
            "familiar": answer.familiar,
        }
        | ({"notice": notice} if (notice := answer.notice or answer.record_warning) else {})
        | ({"frame": answer.frame} if answer.frame else {})
    )


def _paragraph(one: Paragraph) -> dict[str, Any]:
    found: dict[str, Any] = {"text": one.text, "purpose": one.purpose}
    found |= {"question": one.question} if one.question else {}
    if one.purpose == "answer":
        found |= {"source": one.source, "confidence": round(one.confidence, 3)}
    found |= {"title": one.title} if one.title else {}
    found |= {"unshared": one.unshared} if one.unshared else {}
    return found | (
        {"alternatives": list(map(_paragraph, one.alternatives))} if one.alternatives else {}
    )


def _lines(stream: IO[bytes]) -> Iterator[bytes | None]:
    """Each line, or None for one that is too long, which is skipped without being held."""
    while line := stream.readline(MAX_LINE_BYTES + 1):
        if len(line) <= MAX_LINE_BYTES:
            yield line
            continue
        while line and not line.endswith(b"\n"):
            line = stream.readline(MAX_LINE_BYTES)
        yield None
