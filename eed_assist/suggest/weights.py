"""Every weight that ranks a reply. docs/quality.md says what they were chosen on."""

from typing import NamedTuple

# Retrievers: each one's share of the fused ranking.
OWN_SHARE = 0.3  # the agent's own reply to the very same context
RECALL_SHARE = 0.5  # what the model recalls, if there is one; the neighbours get the rest
OWN_SHARPNESS = 3  # the power of its closeness by which an own reply counts
OWN_FLOOR = 0.1  # above this, a reply counts as the agent's own answer to this context
MEANING_OVER_MODEL = 2  # how fast a match by meaning takes the exemplars' weights from the model
RERANK = 0.7  # how far the model's scores reorder the neighbours, at most
RERANK_PAIRS = 60_000  # the training pairs at which they get half of that: with few, they are noise

# Evidence: a candidate's weight as a prediction, beside 1 for all past replies together.
DECODED_SHARE = 0.03  # all the decoded replies together
SAVED_PER_TERM = 0.04  # a saved reply, for each rare word that it shares with the customer
SAVED_TITLE = 2  # how many such words one in its title counts for
SAVED_MIN_TERMS, SAVED_MAX_TERMS = 2, 5  # fewer are chance, and more add nothing
SAVED_ASKED = 3.0  # a saved reply whose title is the very message
SAVED_ASKED_SHARPNESS = 4  # the power of their overlap by which it counts, if they differ a little
SAVED_ASKED_PROBABILITY = 0.9  # that it is then usable
REPEATED = 0.6  # a factor for what the agent has already said in this chat

# Boosts: factors on a candidate's score when the suggestions are selected.
OPEN_SLOT = 0.8  # a slot left open is work for the agent
UNSHARED_VALUE = 0.6  # more so if it stands for one chat's name or number,
UNSHARED_WORD = 0.1  # and a gap for a plain word, which is mostly a typo, is a last resort
SHORTENED = 0.7  # a sentence with one-off wording was left out
OWN_REPLY = 1.5  # the agent wrote it in a context like this
SAVED_REPLY = 1.25  # a person chose it for reuse
YEARLY_DECAY = 0.99  # for each year since its last use: enough to settle a tie

# Selection.
WORTH_SHOWING = 0.03  # of the first suggestion's support, which a later one needs
OWN_WEIGHT = 0.1  # of its support, which a long reply needs for itself to stand beside a near-twin
WRITTEN_LEADS = 0.7  # of a decoded reply's support, with which a person's wording goes before it
DECODED_PLACE = 0.03  # the coverage that is given up at most, to include a decoded reply

# While the agent types.
DRAFT_FLOOR = 1e-4  # the weight of a reply that only the draft brought up
DRAFT_WORDS = 0.75  # the share of the draft's words that a reply must hold
INSIDE_WEIGHT, INSIDE_BOOST = 0.2, 0.05  # factors for one that does not start as the draft does
SAVED_COMPLETION = 0.003  # each saved reply's weight among the replies that completion follows

# Completion.
FIRST_WORD = 0.23  # the least probability of a first word that is worth a glance
FURTHER_WORDS = 0.47  # the same for all further words together, given the first
SIGN_AFTER = 0.85  # the same for a sign that follows the first word, since it is taken with it
LENGTH_BONUS = 0.3  # of two words about as likely, the longer saves more keys
CHAT_WORD = 2e-4  # the probability added for each word of the current chat
UNKNOWN_WORD = 5e-6  # the probability of a word that nobody has used, given how it starts
# How slowly each n-gram table comes to trust the few replies that share a draft's last words.
LOCAL_CAUTION, GLOBAL_CAUTION = 4.0, 2.0
LOCAL_SHARE = 0.6  # of the next word's probability, at most, goes by the likeliest replies
MODEL_SHARE = 0.5  # of the rest goes by the model

# Search.
MEANING_MATCH = 0.5  # a match by meaning ranks as if it lacked this many of the query's words

# Confidence. retrieval/tuning.py fits its curve, and the weight of meaning, to each team.
ONE_OFF = 0.25  # the most probability for what one past chat stands behind: never `likely`
UNFAMILIAR = 0.05  # the highest probability when nothing like the chat was seen
LIKELY, POSSIBLE = 0.5, 0.08  # the least probability for each cue
ALWAYS_LIKELY = 0.85  # below this, "likely" must also beat the team's average first suggestion

# Articles: a passage's score, beside 1 for its cosine with the question by meaning.
ARTICLE_NGRAMS = 0.75  # its cosine by character n-grams
ARTICLE_BM25, BM25_DAMPING = 0.02, 5  # its BM25 score, as a share of the best one plus this
HUBNESS = 0.4  # taken off for being near to other articles' titles
CONTEXT = 0.6, 0.45  # its cosines with earlier turns, for a vague and a self-contained question
EARLIER_TURNS = 1.0, 0.5  # factors on that for the turn before the question, and the one before
PASSAGE_SENT = 0.6, 0.8  # n-gram cosines between which that turn comes to count as a passage sent
CONTEXT_RELEVANCE = 0.25  # the part of the context's score that shows there to be an answer at all
TEACHING_FLOOR = 0.05  # the least probability of a past reply that leads to the passage it quotes
ARTICLE_SHARPNESS = 2  # as evidence it weighs its odds, with this power of the probability
PRECEDENT_COSINE = 0.5, 0.8  # between these with a past question, past chats come to know this one
PRECEDENT_PROBABILITY = 0.05, 0.3  # the same without an encoder, for the likeliest past reply
BESIDE_THE_POINT = 0.45  # for a question that they know, no passage below this cosine is looked at
ARTICLE_CEILING = 0.95  # the greatest probability that a passage answers
ARTICLE_FLOOR = 0.05  # the least probability that a passage answers, for it to be suggested
OTHER_WORDS = 0.45  # the most for a bare "No.", if its question was put in other words,
SHORT_ANSWER_FLOOR = 0.3  # and the least with which it is suggested
RUNNER_UP = 0.3  # a factor for the others, if the best is a bare answer to another question
SOLEMN_FLOOR = 0.5  # the least for any passage, if the message is of death, harm or the law


class ArticleScale(NamedTuple):
    shown: float  # the least score of a passage on screen
    answers: tuple[float, float]  # between these, the chance that any answers rises from 0 to 1
    self_contained: tuple[float, float]  # between these, a question stops needing earlier turns
    temperature: float  # of the softmax that shares that chance out
    taught: float  # the score for past replies in a passage's words, times their probability
    precedent: float  # the most that the thresholds rise for a question that past chats know
    new_question: float  # the least score by which a message with thanks in it also asks something


BY_MEANING = ArticleScale(0.35, (0.42, 0.85), (0.4, 0.7), 0.05, 0.3, 0.25, 0.58)
BY_WORDS = ArticleScale(0.06, (0.09, 0.28), (0.04, 0.1), 0.025, 0.15, 0.08, 0.12)
