"""The weights of completion. They were chosen for the keys saved on shop support."""

SAVED_COMPLETION = 0.003  # each saved reply's weight among the replies that completion follows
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
