"""A small shop, with a table of orders and replies that quote it."""

import csv
from datetime import date, timedelta

from eed_assist.chat import Chat, Turn
from eed_assist.ingest import ingest
from eed_assist.records.following import add_table

HEADER = "Order", "Email", "Customer", "Item", "Status", "Tracking", "Expected"
NAMES = ["Ann", "Boris", "Carla", "Dario", "Edith", "Farid", "Gemma", "Hugo", "Irene", "Jonas"]
ITEMS = ["Oak stool", "Brass lamp", "Wool rug", "Pine shelf", "Clay vase"]
QUESTION = "Where is my order? Has it been sent?"
SOON = date.today() + timedelta(20)
PAST = 16  # orders, whose customers have been answered


def order(number):
    """Even ones have been shipped, and odd ones are on backorder."""
    name = f"{NAMES[number % 10]} Lee{'abcdefgh'[number // 10]}"
    start = f"SH{7000 + number}", f"c{number}@mail.example", name, ITEMS[number % 5]
    if number % 2:
        return [*start, "backorder", "", str(SOON + timedelta(number))]
    return [*start, "shipped", f"TK{90_000_000 + 7919 * number}GB", ""]


def write_table(path, rows, header=HEADER):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def asking(number, text=QUESTION, time=None):
    _, address, name, *_ = order(number)
    return Turn("customer", text, time, name, address=address)


def past_chat(number, time="2025-03-01T09:00:00Z"):
    *_, tracking, expected = order(number)
    reply = f"Your parcel has left our warehouse, and its tracking number is {tracking}."
    if expected:
        day = date.fromisoformat(expected)
        reply = f"Your order is on backorder, and we expect to send it on {day.day} {day:%B}."
    return Chat(f"chat-{number}", (asking(number, time=time), Turn("agent", reply, time)))


def open_shop(home, path, orders=30):
    ingest(home, map(past_chat, range(PAST)))
    add_table(home, write_table(path, map(order, range(orders))))
    ingest(home, [])
    return path
