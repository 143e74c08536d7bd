"""Every weight that ranks a reply. docs/quality.md says what they were chosen on."""

# Retrievers: each one's share of the fused ranking.
OWN_SHARE = 0.3  # the agent's own reply to the very same context
RECALL_SHARE = 0.5  # what the model recalls, if there is one; the neighbours get the rest
OWN_SHARPNESS = 3  # the power of its closeness by which an own reply counts
OWN_FLOOR = 0.1  # above this, a reply counts as the agent's own answer to this context
RERANK = 0.7  # how far the model's scores reorder the neighbours, at most
RERANK_PAIRS = 60_000  # the training pairs at which they get half of that: with few, they are noise

# Evidence: a candidate's weight as a prediction, beside 1 for all past replies together.
DECODED_SHARE = 0.03  # all the decoded replies together
SAVED_PER_TERM = 0.04  # a saved reply, for each rare word that it shares with the customer
SAVED_TITLE = 2  # how many such words one in its title counts for
SAVED_MIN_TERMS, SAVED_MAX_TERMS = 2, 5  # fewer are chance, and more add nothing
REPEATED = 0.6  # a factor for what the agent has already said in this chat

# Boosts: factors on a candidate's score when the suggestions are selected.
OPEN_SLOT = 0.8  # a slot left open is work for the agent
OWN_REPLY = 1.5  # the agent wrote it in a context like this
SAVED_REPLY = 1.25  # a person chose it for reuse
YEARLY_DECAY = 0.99  # for each year since its last use: enough to settle a tie

# While the agent types.
DRAFT_FLOOR = 1e-4  # the weight of a reply that only the draft brought up
DRAFT_WORDS = 0.75  # the share of the draft's words that a reply must hold
INSIDE_WEIGHT, INSIDE_BOOST = 0.2, 0.05  # factors for one that does not start as the draft does
SAVED_COMPLETION = 0.003  # each saved reply's weight among the replies that completion follows

# Confidence. retrieval/tuning.py fits its curve, and the weight of meaning, to each team.
UNFAMILIAR = 0.05  # the most weight that counts when nothing like the chat was seen
LIKELY, POSSIBLE = 0.5, 0.08  # the least probability for each cue
ALWAYS_LIKELY = 0.85  # below this, "likely" must also beat the team's average first suggestion
