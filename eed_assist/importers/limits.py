"""Sizes past which a file is refused. All lie well above real exports."""

MAX_RECORD_CHARS = 32_000_000  # one line, one JSON record or one mail
MAX_TURNS = 50_000  # in one chat; WhatsApp exports at most 40,000
MAX_TAGS = 20_000  # in one message's HTML
MAX_WRAPPERS = 20  # lists and objects around the records of a JSON file
MAX_ARCHIVE_DEPTH = 3
# An archive may unpack to this many times its size, plus the allowance.
MAX_UNPACK_RATIO = 300
UNPACK_ALLOWANCE = 64_000_000
