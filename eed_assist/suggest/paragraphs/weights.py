"""Every weight that decides what a message asks, and which paragraph answers it."""

from typing import NamedTuple

# Reading a message. A clause's score for asking nothing is learned as an answer's is.
IDLE = 0.7  # with this much, it is passed over
HALF_IDLE = 0.4  # and with this much, it gets no open slot
EVEN = 0.5  # added to its best score, for its weight among the clauses that it is read with
BORNE_OUT, LONGER = 0.09, -0.03  # to rank a stretch, for each clause that agrees and for each

# A match's certainty is its score, with these parts of the next answer's score and of its cosine.
RIVAL, NEARNESS = -0.6, 0.3


class AskBars(NamedTuple):
    """The certainty that a stretch of the message needs, for its answer to be in the draft."""

    least: float
    sure: float  # at this, it is nearly always right
    statement: float  # added for what is not worded as a question, and stands amid other things
    further: float  # added for a further answer within one of the customer's paragraphs,
    alike: float  # with this part of how far its cosine with those before is
    apart: float  # above this one, at which two stretches are on different subjects
    alone: float  # two clauses that score this for different answers are never read together,
    together: float  # unless they have this cosine
    known: float  # a statement with this cosine with a past question gets a slot, if no answer


ASK_BARS = {  # by whether there is an encoder
    True: AskBars(0.34, 0.85, 0.15, 0.05, 0.6, 0.3, 0.25, 0.45, 0.6),
    False: AskBars(0.24, 0.7, 0.1, 0.05, 0.6, 0.12, 0.15, 0.2, 0.35),
}
CHANCES = 0.45, 0.97  # that a paragraph is right, at `least` and at `sure`

# Whole past replies, saved replies and articles as answers to one question.
REPLY_SCORES = 0.25, 0.7  # by meaning, for those two chances
REPLY_SHARES = 0.3, 0.9  # the same by words, of the weight of all that were found
ARTICLE_CHANCE = 0.3  # the least for a passage
# Two questions of a chat want one answer above this cosine, or this share of common words.
ONE_SUBJECT = {True: 0.45, False: 0.25}
OPEN_SUBJECT = 0.4  # a factor on that, where one of them has no answer

# The draft among the suggestions.
LEADING, LEADING_BOOST = 1.5, 10.0  # as evidence, beside 1 for all past replies, and in selection
BEHIND = 8  # whole past replies that are considered behind a draft that leads
TRAILING = 0.1  # its weight where one whole reply may serve better
WHOLE_REPLY = 0.4  # a past reply with this score by meaning beats a draft that answers nothing
UNANSWERED = 0.2  # a factor on its confidence for each open slot
UNSURE = 0.55  # a paragraph with less chance earns it a "check first"
OWN_FRAME = 50  # how many of the team's uses of a greeting one by this agent counts for
OTHER_PLACE = 0.05  # a first reply's greeting as evidence for a later one's, and the other way
LETTERS = 0.15, 0.5  # the share of like messages that got a greeting: with line breaks, without

FOCUSED = 10  # the weight of meaning when one paragraph is worked on; no words compete with it
