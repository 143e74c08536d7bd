"""Chats about something that has arrived and is not right."""

# One phrasing a line.
# ruff: noqa: E501

from exports.demo_chats.courtesies import Topic, agree, ask, find_order
from exports.demo_chats.orders import replace_or_refund, return_steps
from exports.demo_chats.talk import Talk


def return_item(t: Talk) -> None:
    ask(
        t,
        """
        I'd like to return [a|the] {item} I bought.
        How do I [return something|send something back|start a return]?
        The {item} isn't [what I expected|for me]. Can I [return it|send it back]?
        I [want|need] to make a return.
    """,
    )
    t.agent("""
        Of course. Is it unused, and did it arrive within the last 60 days?
        Sure, {name}. Is it unused, and did it arrive within the last 60 days?
        I can help with that. Has it been used, and when did you get it?
    """)
    state = t.branch(fine=7, used=2, old=2)
    if state == "fine":
        t.customer("""
            Yes, [it came last week and the tags are still on|never used, it arrived on {past}].
            [Unused|Brand new], I [only tried it on|just opened the box]. Got it a few days ago.
        """)
        return_steps(t)
        if t.chance(0.45):
            t.customer("[When|How soon] [do|will] I get [my money back|the refund]?")
            _refund_time(t)
        elif t.chance(0.3):
            t.customer("I don't have a printer[.|, is that a problem?]")
            t.agent(
                "No printer needed. Show the QR code from that page, and they'll print the label."
            )
        return
    if state == "used":
        t.customer("I [used it once|took it on one trip], [but it's clean|it still looks new].")
    else:
        t.customer(
            "It's been [about three months|longer than that|a while], [sorry|it was a gift]."
        )
    t.agent("""
        In that case I can't offer a refund, but I can give you store credit. Would that work?
        That's outside our refund policy, I'm afraid. How about store credit for the full price?
    """)
    agree(t)
    t.agent("I've emailed you a return label. The credit is added as soon as the item reaches us.")


def _refund_time(t: Talk) -> None:
    t.agent("""
        Refunds take 5-7 business days from when the return reaches our warehouse.
        Once it's back with us, allow 5-7 business days for the refund.
    """)


def return_policy(t: Talk) -> None:
    ask(
        t,
        """
        What's your [return|returns|refund] policy?
        How long do I have to return something?
        Are returns free if [it doesn't fit|I don't like it]?
    """,
    )
    t.agent("""
        Returns are free within 60 days, as long as the item is unused.
        You have 60 days to send back anything unused, and we pay the postage.
    """)


def exchange(t: Talk) -> None:
    ask(
        t,
        """
        The {garment} I ordered is too [small|tight]. Can I exchange it?
        I need to [swap|exchange] my {garment} for a [bigger|larger|different] size.
        My [boots|pants|gloves] don't fit. Can I get another size?
        I got a {garment} as a gift and it's the wrong size.
    """,
        about_order=True,
    )
    find_order(
        t,
        """
        Exchanges are free, so let's get you the right size.
        Sorry it doesn't fit! We can swap it.
    """,
    )
    t.agent("Which size would you like instead?\nFound it. What size do you need?")
    t.customer("""
        [A {bigger}|{bigger}|One size up][| please].
        I have the {size}, so [probably |I guess ]the {bigger}.
    """)
    if t.chance(0.8):
        t.agent("""
            That size is in stock. I've set up the exchange and emailed you a free return label.
            We have it! The new one ships as soon as you drop off the old one. I've emailed a label.
        """)
    else:
        t.agent("That size is sold out right now, I'm afraid. Shall I email you when it's back?")
        agree(t)
        t.agent("Done. You'll get an email the moment it's back in stock.")


def damaged(t: Talk) -> None:
    ask(
        t,
        """
        My {item} arrived [damaged|broken|with a big tear in it].
        I just opened the box and the {item} is [ripped|cracked|damaged].
        The package was [crushed|soaked] and the {item} inside is ruined.
        The zipper on my new [jacket|tent|backpack] was broken [out of the box|when it came].
    """,
        about_order=True,
    )
    find_order(
        t,
        """
        I'm so sorry it arrived damaged.
        Oh no, that shouldn't happen. I'm sorry.
    """,
    )
    t.agent("""
        Could you send a photo of the damage to help@fernhollow.example?
        Would you mind emailing us a photo at help@fernhollow.example?
    """)
    t.customer("[Just sent it|Ok, sent|Done, I sent two photos|Sent it just now].")
    t.agent("""
        Thanks, I can see the damage. No need to send it back. Would you like a replacement or a refund?
        Got the photo, and you can keep or recycle that one. Replacement or refund?
    """)
    replace_or_refund(t)


def wrong_item(t: Talk) -> None:
    ask(
        t,
        """
        You sent me the wrong [item|color|thing].
        I ordered a {color} {garment} and got [something else|a different one|a hat instead].
        This isn't what I ordered. I think I got someone else's [package|order].
    """,
        about_order=True,
    )
    find_order(
        t,
        """
        I'm sorry about the mix-up.
        That's our mistake, sorry!
    """,
    )
    t.agent("""
        I'll send the right item today by express, with a free label for returning the wrong one.
        We packed the wrong one. The right item ships today, with a return label in the box.
    """)


def refund_status(t: Talk) -> None:
    ask(
        t,
        """
        I sent [back a {item}|my return] [two weeks ago|on {past}] and [haven't had|still no] refund.
        [Where is|I'm still waiting for|Any news on] my refund?
        [Did you get|Have you received] my return? I don't see the money [yet|in my account].
    """,
        about_order=True,
    )
    find_order(
        t,
        """
        I can check on your refund.
        Let's see where that refund is.
    """,
    )
    if t.chance(0.6):
        t.agent("""
            Your return reached us and the refund has been issued. Banks take 5-7 business days to show it.
            We refunded {amount} yesterday. It should show within 5-7 business days.
        """)
    else:
        t.agent("Your return is still on its way to our warehouse.")
        _refund_time(t)


def warranty(t: Talk) -> None:
    ask(
        t,
        """
        [A pole on my tent snapped|The seam on my backpack split] after [a year|one season].
        Is my {item} still under warranty? It's [falling apart|stopped working properly].
        Do you do repairs? [The zipper|A buckle|A strap] broke on something I bought last year.
    """,
    )
    t.agent("""
        Our gear has a two-year warranty, and repairs are free. When did you buy it?
        Sorry to hear that! We repair anything free for two years. Do you remember when you got it?
    """)
    if t.chance(0.75):
        t.customer("[Last spring|About a year ago|Around ten months ago|Last summer][|, I think].")
        t.agent("""
            Then it's covered. Fill in the form at https://fernhollow.example/repairs for a free label.
            You're covered! Start at https://fernhollow.example/repairs and we'll take it from there.
        """)
    else:
        t.customer("[Three|Four|Five] years ago[|, maybe more].")
        t.agent(
            "That's past the warranty, but you can get a quote at https://fernhollow.example/repairs"
        )


def complaint(t: Talk) -> None:
    ask(
        t,
        """
        This is the third time I've contacted you and nothing has happened. I want a manager.
        [Terrible|Awful] service. I'd like to [make a complaint|speak to a supervisor].
        Nobody answers my emails and I'm [fed up|really frustrated]. Who can I escalate this to?
    """,
    )
    find_order(
        t,
        """
        I'm very sorry we've let you down, and I want to put it right.
        I understand your frustration, and I apologize.
    """,
    )
    t.agent("""
        I've escalated this to my team lead, who will email you within one business day.
        I've passed everything to my manager. You'll hear from them within one business day.
    """)


TOPICS: dict[Topic, int] = {
    return_item: 8,
    return_policy: 2,
    exchange: 5,
    damaged: 5,
    wrong_item: 3,
    refund_status: 5,
    warranty: 3,
    complaint: 2,
}
