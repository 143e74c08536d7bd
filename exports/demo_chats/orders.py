"""Chats about an order on its way."""

# One phrasing a line.
# ruff: noqa: E501

from exports.demo_chats.courtesies import Topic, agree, ask, find_order
from exports.demo_chats.talk import Talk


def late_order(t: Talk) -> None:
    ask(
        t,
        """
        My order [still hasn't arrived|hasn't come yet|is late|never showed up].
        I ordered a {item} on {past} and [it's still not here|I'm still waiting for it].
        It's been [over a week|ten days|two weeks] and my [package|parcel] hasn't arrived.
        Where is my [order|package|{item}]? It was [due|supposed to be here] [yesterday|days ago].
        The tracking hasn't [moved|updated] in [four|five|several] days and I'm getting worried.
        My delivery is [late|delayed] and I need it for a trip. Can you [check|find out why]?
    """,
        about_order=True,
    )
    find_order(
        t,
        """
        I'm sorry your order is taking so long.
        Sorry about the wait, let's find out where it is.
        I apologize for the delay.
    """,
    )
    if t.branch(delayed=7, lost=3) == "delayed":
        t.agent("""
            It was held up at the carrier's depot, but it's moving again and should arrive by {soon}.
            The carrier had a backlog at their depot. It's on its way now, due by {soon}.
        """)
        if t.chance(0.4):
            t.customer("""
                That's [really|pretty] [annoying|disappointing], I paid for shipping.
                Do I at least get the shipping [fee|cost] back?
            """)
            t.agent("""
                That's fair. I've refunded the shipping fee to your original payment method.
                I understand, and I'm sorry. I've refunded what you paid for shipping.
            """)
    else:
        t.agent("""
            It looks like the carrier has lost the package. Would you like a replacement or a refund?
            I'm afraid the package seems to be lost. I can send a new one or refund you, your choice.
        """)
        replace_or_refund(t)


def replace_or_refund(t: Talk) -> None:
    if t.chance(0.6):
        t.customer("""
            A replacement[| please|, I still want it].
            [Please send|Can you send|I'd like] [a new one|another one].
        """)
        t.agent("""
            I've ordered a replacement with free express shipping. It should arrive in 1-2 business days.
            Done! A new one goes out today by express, at no cost to you.
        """)
    else:
        t.customer("""
            [A refund|Refund][| please|, I don't need it any more].
            I'd [rather|just like to] have my money back.
        """)
        refund(t)


def refund(t: Talk) -> None:
    t.agent("""
        I've issued a full refund to your original payment method. It takes 5-7 business days to show.
        I've refunded {amount} to your card. Please allow 5-7 business days.
    """)


def tracking(t: Talk) -> None:
    ask(
        t,
        """
        [Can|Could] I get [a|the] tracking [number|link] for my order?
        Has my [order|{item}] shipped yet?
        I never got a [shipping confirmation|tracking email].
        I'd like to [check the status of|track] my order.
    """,
        about_order=True,
    )
    find_order(
        t,
        """
        I can check the status for you.
        Happy to track that down.
    """,
    )
    if t.chance(0.7):
        t.agent("""
            Your order has shipped! You can follow it at https://fernhollow.example/track
            It's on its way. The tracking number is {tracking}.
        """)
    else:
        t.agent("""
            It's being packed now. You'll get a tracking email as soon as it leaves the warehouse.
            It hasn't shipped yet, but it's next in line. The tracking link will come by email.
        """)


def marked_delivered(t: Talk) -> None:
    ask(
        t,
        """
        [Tracking|The carrier|The app] says delivered but [there's nothing here|I don't have it].
        My package was marked as delivered [yesterday|this morning] but I can't find it anywhere.
        I got a delivery notice but no [box|package]. I think it [was stolen|went to the wrong house].
    """,
    )
    t.agent("""
        I'm sorry, that's worrying. Have you checked with your neighbors and around the side of the house?
        Oh no. Drivers sometimes leave it with a neighbor or in a mailroom. Have you been able to look?
    """)
    if t.chance(0.3):
        t.customer("[Hang on|One sec], let me [look|ask next door].")
        t.customer("[Found it|Oh, it's here]! [My neighbor had it|It was behind the bins].")
        t.agent("That's great news, I'm glad it turned up!\nPhew! Glad you found it.")
        return
    t.customer("""
        Yes, I [looked everywhere|asked both neighbors]. Nothing.
        Already did, [nobody has seen it|it's not there].
    """)
    find_order(t, "Thanks for checking.")
    t.agent("""
        I've opened a claim with the carrier. Would you like a replacement or a refund?
        We'll take it up with the carrier, so you needn't. Shall I resend it or refund you?
    """)
    replace_or_refund(t)


def cancel(t: Talk) -> None:
    ask(
        t,
        """
        I [need|want|would like] to cancel my order.
        I ordered [the wrong {item}|a {item} by mistake]. Can you cancel it?
        Is it too late to cancel? I [changed my mind|found one locally].
        Please cancel the order I placed [this morning|last night|an hour ago].
    """,
        about_order=True,
    )
    find_order(
        t,
        """
        I can cancel it as long as it hasn't shipped.
        Sure, let's see if we can still stop it.
    """,
    )
    if t.chance(0.7):
        t.agent("It hasn't shipped yet. Shall I cancel the whole order?")
        agree(t)
        t.agent("""
            Your order has been cancelled. The refund takes 5-7 business days to show on your card.
            All done, I've cancelled order {order}. You'll get a confirmation by email.
        """)
    else:
        t.agent("""
            I'm afraid it has already shipped, but you can return it for free once it arrives.
            Sorry, it left the warehouse this morning. Returns are free, though.
        """)
        t.customer("[Ok|Hmm, ok|Oh well]. How do I [do that|return it|send it back]?")
        return_steps(t)


def return_steps(t: Talk) -> None:
    t.agent("""
        Print a free label at https://fernhollow.example/returns and drop the box at any post office.
        Go to https://fernhollow.example/returns, pick the item, and print the prepaid label.
    """)


def change_address(t: Talk) -> None:
    ask(
        t,
        """
        I [put|entered|used] the wrong [shipping |delivery |]address on my order.
        Can I change the delivery address? I [just moved|won't be home].
        My order is going to my old [apartment|address]! Can you [fix|redirect] it?
    """,
        about_order=True,
    )
    find_order(
        t,
        """
        I can change the address if it hasn't shipped yet.
        No worries, that's usually easy to fix.
    """,
    )
    t.agent("""
        Good news, it's still in the warehouse. What's the new address?
        We caught it in time. Where should it go instead?
    """)
    t.customer("[|It's |Please send it to ]{address}")
    t.agent("""
        I've updated the order to ship to {address}.
        Done. It will go to {address}, and the delivery date stays the same.
    """)


def missing_item(t: Talk) -> None:
    ask(
        t,
        """
        My order came but the {item} [is missing|wasn't in the box].
        I only [got|received] [part|half] of my order.
        I ordered [two|three] things and only one [arrived|was in the package].
    """,
        about_order=True,
    )
    find_order(
        t,
        """
        I'm sorry something is missing.
        Let's find the rest of your order.
    """,
    )
    t.agent("""
        Your order shipped in two packages. The second one should arrive by {soon}.
        The rest is coming separately from our other warehouse, due by {soon}.
    """)


def delivery_times(t: Talk) -> None:
    ask(
        t,
        """
        How long does [shipping|delivery] [usually |]take?
        If I order today, when would it [arrive|get here]?
        Do you have [express|faster|next day] shipping? I leave for a trip soon.
        What are your [delivery times|shipping options]?
    """,
    )
    t.agent("""
        Standard delivery takes 3-5 business days, and express takes 1-2 business days.
        It's 3-5 business days with standard shipping, or 1-2 with express.
    """)
    if t.chance(0.55):
        t.customer("[And how|How] much [is express|does that cost|is shipping]?")
        _shipping_prices(t)


def shipping_cost(t: Talk) -> None:
    ask(
        t,
        """
        How much [is|do you charge for] [shipping|delivery]?
        Do you [offer|have|do] free shipping?
        Is there a minimum [order|spend] for free delivery?
    """,
    )
    _shipping_prices(t)


def _shipping_prices(t: Talk) -> None:
    t.agent("""
        Standard shipping costs $6 and is free on orders over $75. Express shipping costs $14.
        Shipping is free over $75. Below that, standard costs $6 and express costs $14.
    """)


def abroad(t: Talk) -> None:
    ask(
        t,
        """
        Do you [ship|deliver] to {country}?
        I live in {country}. Can I order from you?
        Do you [offer international shipping|ship overseas|deliver abroad]?
    """,
    )
    t.agent("""
        Yes, we ship to most countries. International delivery takes 7-14 business days.
        We do! Orders going abroad usually take 7-14 business days.
    """)
    if t.chance(0.5):
        t.customer(
            "[Will I have to pay|What about|Are there any] [customs fees|duties|import taxes]?"
        )
        t.agent("""
            Duties and taxes are included at checkout, so there's nothing to pay on delivery.
            They're all in the checkout total. No surprises at the door.
        """)


TOPICS: dict[Topic, int] = {
    late_order: 10,
    tracking: 5,
    marked_delivered: 3,
    cancel: 5,
    change_address: 4,
    missing_item: 3,
    delivery_times: 3,
    shipping_cost: 2,
    abroad: 3,
}
