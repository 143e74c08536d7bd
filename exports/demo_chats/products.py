"""Chats about the goods and the shop."""

# One phrasing a line.
# ruff: noqa: E501

from exports.demo_chats import accounts, orders, returns
from exports.demo_chats.courtesies import Topic, agree, ask, give_email
from exports.demo_chats.talk import Talk


def sizing(t: Talk) -> None:
    ask(
        t,
        """
        Does the {garment} run [true to size|small|big]?
        I'm between [sizes|a {size} and a {bigger}]. Which should I [get|order]?
        [What size should I get|Can you help me pick a size] in the {garment}?
        Do you have a size [chart|guide]?
    """,
    )
    t.agent("""
        Our clothes fit true to size. If you're between sizes or plan to layer, go one size up.
        The measurements are all at https://fernhollow.example/sizes. Between sizes, I'd size up.
    """)
    if t.chance(0.45):
        t.customer("[And what|What] if it doesn't fit?")
        t.agent("""
            Exchanges are free within 60 days, so there's no risk in trying.
            Then we'll swap it for free. You have 60 days.
        """)


def restock(t: Talk) -> None:
    ask(
        t,
        """
        The {color} {item} is [sold out|out of stock]. [Will you get more|When is it coming back]?
        When will the {item} be back in stock?
        Are you restocking the {garment} in [a {size}|{color}]?
    """,
    )
    t.agent("""
        We expect more in two to three weeks. Shall I email you when it's back?
        More are on the way! Would you like an email when they land?
    """)
    agree(t)
    t.agent("Which email address should I use?\nGreat, what's your email?")
    give_email(t)
    t.agent("""
        Done. You'll get an email the moment it's back in stock.
        You're on the list. We'll write to {email} as soon as it's in.
    """)


def washing(t: Talk) -> None:
    ask(
        t,
        """
        How [do|should] I [wash|clean] my [down jacket|rain jacket|sleeping bag]?
        Can the [parka|sleeping bag|fleece] go in the washing machine?
    """,
    )
    t.agent("""
        Machine wash it cold on a gentle cycle, with no fabric softener, then tumble dry on low.
        A cold, gentle wash is fine. Skip the softener, and dry it on low heat.
    """)


def waterproof(t: Talk) -> None:
    ask(
        t,
        """
        Is the [rain jacket|tent|parka] [fully|really|completely] waterproof?
        Will the [tent|rain jacket] [hold up|keep me dry] in heavy rain?
    """,
    )
    t.agent("""
        Yes, it's fully waterproof, with taped seams. It's made for a whole day of heavy rain.
        It will keep you dry. Every seam is taped, and we test it in a downpour.
    """)


def price_drop(t: Talk) -> None:
    ask(
        t,
        """
        I bought a {item} [last week|a few days ago] and now it's [on sale|cheaper]. Can you match it?
        The price dropped right after I ordered. Can I get the difference back?
    """,
    )
    t.agent("We refund the difference if a price drops within 14 days. What's the order number?")
    t.customer("[|It's |Order ]{order}")
    t.agent("""
        You're within the 14 days, so I've refunded the difference to your card.
        That qualifies. I've sent the difference back to your original payment method.
    """)


def opening_hours(t: Talk) -> None:
    ask(
        t,
        """
        What are your [support |opening |]hours?
        [Are you open|Is anyone on chat|Can I reach you] on [weekends|Sundays|Saturday]?
    """,
    )
    t.agent("""
        We're open every day from 8am to 6pm. Outside those hours, see https://fernhollow.example/help
        Our hours are 8am to 6pm, every day of the week.
    """)


TOPICS: dict[Topic, int] = {
    sizing: 4,
    restock: 4,
    washing: 2,
    waterproof: 2,
    price_drop: 2,
    opening_hours: 2,
}
# What a customer may add once the main matter is settled.
SIDE_QUESTIONS: list[Topic] = [
    orders.delivery_times,
    orders.shipping_cost,
    returns.return_policy,
    accounts.gift_card,
    accounts.invoice,
    washing,
    opening_hours,
]
