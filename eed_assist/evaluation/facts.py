"""Whether a suggestion gives the facts of the real reply, in any wording.

It compares figures and word stems. It uses no sentence encoder, so that the assistant is not judged
by the model that chose the suggestion. `benchmarks/fact_agreement.py` checks it against labels.
"""

import re
from decimal import Decimal

from eed_assist.language.quantities import quantities
from eed_assist.language.words import content_stems, wording_key
from eed_assist.privacy.slots import UNANSWERED
from eed_assist.privacy.words import blanked

# The share of the reply's stems that a suggestion needs, when it has all the reply's figures and
# when there are none. Both were chosen on the labelled mails of the five teams in benchmarks/teams.
STEMS_BESIDE_FIGURES, STEMS_ALONE = 0.25, 0.5


def same_facts(reply: str, suggestion: str, said_before: str) -> bool:
    """`reply` has no greeting or closing. Figures `said_before` in the chat are not needed."""
    figures, stems = _figures(reply) - _figures(said_before), set(content_stems(reply))
    if UNANSWERED.search(suggestion) or figures - _figures(suggestion):
        return False
    if not stems:  # it is all small words and figures
        return bool(figures) or wording_key(reply) in wording_key(suggestion)
    shared = stems.intersection(content_stems(suggestion))
    return len(shared) >= len(stems) * (STEMS_BESIDE_FIGURES if figures else STEMS_ALONE)


def _figures(text: str) -> set[Decimal]:
    """The values of its quantities, such as "sixty days", and its other runs of digits."""
    found = quantities(text)
    rest = blanked(text, [(one.start, one.end) for one in found])
    values = {value for one in found for value in one.values}
    return values | set(map(Decimal, re.findall(r"\d+", rest)))
