"""The one or two values of the record that the customer asks for, as a plain line."""

from eed_assist.language.words import content_stems
from eed_assist.privacy.fields.values import EMAIL, ID, NAME, date_of, label
from eed_assist.privacy.slots import field_slot
from eed_assist.retrieval.vectors.embeddings import meanings
from eed_assist.suggest.context import SuggestionContext

MOST_VALUES = 2
# How far a field must be asked for, and the share of the best one's score that a second needs.
# They were chosen on the invented teams' mail.
ASKED, RUNNER_UP = 0.3, 0.8


def _asked_fields(context: SuggestionContext) -> dict[str, float]:
    """From 0 to 1, how far the open question names each field, by words and by meaning."""
    question, vector = context.message.open_question, context.catalog.vectors.vector
    keys = [key for key in context.masked.record.fields if key not in (ID, EMAIL, NAME)]
    if not (question and keys):
        return {}
    said = set(content_stems(question))
    cosines = meanings([vector(label(key)) for key in keys]) @ meanings([vector(question)])[0]
    return {
        key: (max(float(cosine), 0) + len(said.intersection(stems)) / max(len(stems), 1)) / 2
        for key, cosine in zip(keys, cosines, strict=True)
        for stems in [set(content_stems(label(key)))]
    }


def plain_line(context: SuggestionContext) -> str:
    """Such as "Tracking number: {record.tracking_number}.", or "" if no field is asked for."""
    fields, asked = context.masked.record.fields, _asked_fields(context)
    best = sorted(asked, key=lambda key: -asked[key])[:MOST_VALUES]
    return " ".join(
        f"{label(key)}: {field_slot(key, 'day_month_year' if date_of(fields[key]) else '')}."
        for key in best
        if asked[key] >= max(ASKED, RUNNER_UP * asked[best[0]])
    )
