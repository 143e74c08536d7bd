"""The features that tell whether a candidate suits the customer's record. With none, they are 0."""

from collections.abc import Sequence

from eed_assist.privacy.fields.in_view import quoted_fields
from eed_assist.suggest.ranking.model import Features, as_features
from eed_assist.suggest.sources.evidence import Evidence
from eed_assist.suggest.sources.pool import Candidate


def record_features(evidence: Evidence, pool: Sequence[Candidate]) -> Features:
    context, record = evidence.context, evidence.context.masked.record
    if not record:
        return as_features(len(pool), quotes_record=0, new_record=0, asked_field=0, same_state=0)
    quoted = [quoted_fields(one.template) for one in pool]
    asked = evidence.asked_fields

    def same_state(one: Candidate) -> float:
        past = context.catalog.exchange(*one.use) if one.use else None
        return record.agreement(one.template, past.state if past else ())

    # Amid a chat, a record that has just come is mostly told at once, and one that was is not.
    return as_features(
        len(pool),
        quotes_record=[bool(keys) for keys in quoted],
        new_record=[record.has_come and bool(keys) for keys in quoted],
        asked_field=[max((asked.get(key, 0) for key in keys), default=0) for keys in quoted],
        same_state=[same_state(one) if one.template else 0 for one in pool],
    )
