"""Print the answers to messages that no script covers, to be read and judged.

    EED_ASSIST_HOME=HOME python benchmarks/off_script.py

Half of the messages open a chat. The others come when the agent thinks that it is over, where a
stock closing is the likeliest mistake.
"""

import tomllib
from pathlib import Path

from eed_assist import Assistant, Turn

OPENING = [Turn("customer", "Hi"), Turn("agent", "Hello, how can I help you today?")]
CLOSING = [
    *OPENING,
    Turn("customer", "I have a question about my order."),
    Turn("agent", "I have made a note of that. Is there anything else I can help with?"),
]


def main() -> None:
    kinds = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    with Assistant() as assistant:
        for kind, messages in kinds.items():
            for number, message in enumerate(messages):
                before = CLOSING if number % 2 else OPENING
                print(f"[{kind}] {message}")
                for one in assistant.suggest([*before, Turn("customer", message)]).suggestions:
                    print(f"    {one.cue}: {one.text}")


if __name__ == "__main__":
    main()
