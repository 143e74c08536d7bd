"""Sizes past which a file is refused. All lie well above real exports."""

MAX_RECORD_CHARS = 32_000_000  # This holds for one line, one JSON record or one mail.
MAX_TURNS = 50_000  # These are the messages of one chat. WhatsApp exports at most 40,000.
MAX_TAGS = 20_000  # These are the HTML tags of one message.
MAX_WRAPPERS = 20  # So many lists and objects may lie around the records of a JSON file.
MAX_ARCHIVE_DEPTH = 3  # So many archives may lie one inside another.
# An archive may unpack to this many times its size, plus the allowance in bytes.
MAX_UNPACK_RATIO = 300
# Without it, a small archive of very repetitive text would be refused.
UNPACK_ALLOWANCE = 64_000_000
