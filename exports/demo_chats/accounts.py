"""Chats about accounts and paying."""

# One phrasing a line.
# ruff: noqa: E501

from exports.demo_chats.courtesies import Topic, ask, find_order, give_email
from exports.demo_chats.talk import Talk


def sign_in(t: Talk) -> None:
    ask(
        t,
        """
        I can't [log in to|sign in to|get into] my account.
        I forgot my password[.| and I'm locked out.]
        The site [keeps saying|says] my password is wrong.
        How do I reset my password?
    """,
    )
    t.agent("""
        Let's get you back in. What's the email address on your account?
        Let's get you back in, {name}. What's the email address on your account?
        I can send you a reset link. Which email do you sign in with?
    """)
    give_email(t)
    t.agent("""
        I've sent a reset link to {email}. It's valid for one hour.
        A reset link is on its way to {email}.
    """)
    if t.chance(0.35):
        t.customer("[I don't see it|Nothing yet|It hasn't come through].")
        t.agent("It can take a few minutes. Could you check your spam folder too?")
        t.customer("[Ah|Oh], there it is. [I'm in now|That worked].")
        t.agent("Wonderful, glad you're back in!\nGreat, I'm glad that worked.")


def change_email(t: Talk) -> None:
    ask(
        t,
        """
        [How do I|I need to|Can I] [change|update] the email on my account?
        I have a new email address and want to [update my account|use it for my orders].
    """,
    )
    t.agent("""
        You can change it under Account, then Details. We'll send a confirmation to the new address.
        Sign in and open Account, then Details. Just confirm the new address from your inbox.
    """)
    if t.chance(0.4):
        t.customer("I changed it to {new_email}. [Will I keep|Do I lose] my order history?")
        t.agent("Your orders and points all stay with the account.")


def unsubscribe(t: Talk) -> None:
    ask(
        t,
        """
        Please [stop sending me|take me off your] [emails|newsletters].
        I get [way |]too many marketing emails from you. How do I unsubscribe?
    """,
    )
    t.agent("""
        Sorry about that. Which email address should I take off the list?
        Of course. What address are they going to?
    """)
    give_email(t)
    t.agent("""
        I've removed {email} from our mailing list. You'll still get order confirmations.
        You're unsubscribed. From now on we'll only write about your orders.
    """)


def double_charge(t: Talk) -> None:
    ask(
        t,
        """
        I was charged twice for [one|the same|my] order.
        There are two [charges|payments] of {amount} from you on my [card|bank statement].
        [Why did you bill me twice?|You took the money twice.] I only ordered once.
    """,
        about_order=True,
    )
    find_order(
        t,
        """
        I'm sorry about the double charge.
        That doesn't sound right, so let's check your payments.
    """,
    )
    if t.chance(0.65):
        t.agent("""
            We only took one payment. The other is a temporary hold, which drops off in 3 business days.
            One of those is just a hold by your bank. It should vanish within 3 business days.
        """)
    else:
        t.agent("""
            You're right, it went through twice. I've refunded the second charge.
            I can see both payments, sorry. I've refunded {amount} to your card.
        """)


def declined(t: Talk) -> None:
    ask(
        t,
        """
        My card [keeps getting|was] declined at checkout.
        I can't [pay|check out], it says payment failed.
        The payment won't go through [even though I have the money|and I've tried three times].
    """,
    )
    t.agent("""
        Sorry about that. Does the billing address match the one your bank has on file?
        That's usually the billing address. Is it exactly what your bank has?
    """)
    if t.chance(0.5):
        t.customer("[Oh|Ah], it had my old zip code. It [worked|went through] now.")
        t.agent("Great, I'm glad that worked.\nExcellent! Your confirmation should arrive shortly.")
    else:
        t.customer(
            "[Yes, it's the same|It matches|I checked, it's right]. Still [failing|no luck]."
        )
        t.agent("""
            Then your bank may be blocking it. You could call them, or pay with another card or PayPal.
            In that case I'd ask your bank, or try PayPal instead. You haven't been charged.
        """)


def discount_code(t: Talk) -> None:
    ask(
        t,
        """
        My [discount|promo|coupon] code [isn't working|doesn't work|won't apply].
        It says my [code|voucher] is invalid, but I only got it [yesterday|this week].
        I'm trying to use the welcome discount and nothing comes off the total.
    """,
    )
    t.agent("""
        Let's sort that out. Is anything in your cart on sale? Codes only work on full-price items.
        Codes don't combine with sale prices. Do you have a sale item in your cart?
    """)
    if t.chance(0.5):
        t.customer("[Oh|Ah|Yes], the {item} is [on sale|from the clearance page].")
        t.agent("That's the reason. The code will still work on your next full-price order.")
    else:
        t.customer("[No|Nope], [everything is|it's all] full price.")
        t.agent(
            "Then the code may have expired. What's your email address? I'll send you a new one."
        )
        give_email(t)
        t.agent("I've sent a fresh code to {email}. It's good for 30 days.")


def invoice(t: Talk) -> None:
    ask(
        t,
        """
        [Can|Could] I get [an invoice|a receipt] for my order?
        I need a copy of my [receipt|invoice] for [work|my expenses|an insurance claim].
    """,
    )
    t.agent("""
        You can download it under Account, then Orders. Open the order and choose Invoice.
        Sure! Every invoice is under Account, then Orders, as a PDF.
    """)


def gift_card(t: Talk) -> None:
    ask(
        t,
        """
        Do you [sell|have|do] gift cards?
        I'd like to buy a gift card for my [sister|dad|friend].
    """,
    )
    t.agent("""
        Yes! Gift cards are at https://fernhollow.example/gifts and arrive by email. They never expire.
        We do, at https://fernhollow.example/gifts. You pick the amount and the day it's sent.
    """)


TOPICS: dict[Topic, int] = {
    sign_in: 6,
    change_email: 2,
    unsubscribe: 2,
    double_charge: 4,
    declined: 3,
    discount_code: 4,
    invoice: 2,
    gift_card: 2,
}
