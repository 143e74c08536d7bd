"""Histories in which different customers get the same reply, as they must for it to be offered."""

from contextlib import closing

from eed_assist.store.database import connect
from eed_assist.store.rules import add_rules


def told(message, reply, times=5):
    return [(f"{message} {'.' * number}".strip(), reply) for number in range(times)]


def rule(home, *rules):
    with closing(connect(home)) as db:
        add_rules(db, rules)
