"""What chats on any topic share: hellos, finding the order, waiting, and goodbyes."""

from collections.abc import Callable, Sequence

from exports.demo_chats.talk import Talk

Topic = Callable[[Talk], None]


def ask(t: Talk, wording: str, *, about_order: bool = False) -> None:
    """The customer brings up a topic, with or without a hello, a name and an order number."""
    question = t.phrase(wording)
    if t.turns:
        t.customer(
            "[Actually yes. |One more thing. |Oh, one more question. |Yes, actually. ]" + question
        )
        return
    opening = t.branch(hello=14, named=22, greeting=30, bare=34)
    if opening == "hello":
        t.customer("""
            [Hi|Hello|Hey|Hi there|Good morning|Good afternoon][|!]
            [Hello|Hi], is anyone there?
            [Hi|Hey], I [need some help|have a quick question|hope you can help].
            [Hi|Hello], [this is|my name is] {name}.
        """)
        t.agent("""
            Hi, this is {agent} at Fernhollow. How can I help you today?
            Hi {name}, this is {agent} at Fernhollow. How can I help you today?
            Hello, and welcome to Fernhollow! What can I do for you?
            Hi there! What can I help you with?
        """)
    elif opening == "named":
        question = "[Hi|Hello], [this is|my name is|I'm] [{name}|{name}|{full_name}]. " + question
    elif opening == "greeting":
        question = "[Hi.|Hello.|Hi there!|Hey.|Good morning.] " + question
    number = "[The order number is|It's order|Order|My order number is] {order}."
    given = t.branch(no=65, inline=25, apart=10) if about_order else "no"
    t.customer(f"{question} {number}" if given == "inline" else question)
    if given == "apart":
        t.customer(number)


def find_order(t: Talk, concern: str) -> None:
    """`concern` is the sentence with which the agent takes up the topic."""
    usual, *others = (line.strip() for line in concern.strip().splitlines())
    if "order" in t.known:
        t.agent(
            "\n".join(
                [
                    f"{usual} Let me pull up order {{order}}.",
                    f"Hi {{name}}. {usual} Let me pull up order {{order}}.",
                    *(f"{line} One moment while I look at the order." for line in others),
                ]
            )
        )
    else:
        t.agent(
            "\n".join(
                [
                    f"{usual} Could you give me your order number?",
                    f"Hi {{name}}. {usual} Could you give me your order number?",
                    *(f"{line} What's the order number?" for line in others),
                ]
            )
        )
        if t.chance(0.15):
            _find_by_email(t)
        else:
            t.customer("""
                {order}
                [Sure, it's|It's|Yes, it is|I think it's] {order}[|.]
                [Order|The order number is] {order}[|, under {full_name}]
                {order}, [placed on {past}|the name is {full_name}]
            """)
        t.agent("""
            Thank you. One moment while I pull that up.
            Thanks, {name}. One moment while I pull that up.
            Got it, let me take a look at order {order}.
            Thanks! Give me a minute to check.
        """)
    if t.chance(0.4):
        t.customer("[Ok|Okay|Sure|Thanks|No problem|Take your time|Ok thanks][|.]")


def _find_by_email(t: Talk) -> None:
    t.customer("""
        I don't have it [with me|handy|right now][|, sorry].
        [Where do I find that|Where would that be]? I can't find the confirmation.
        [No idea|Not sure], I think I deleted the email.
    """)
    t.agent("""
        No problem, I can find it by email. Which address did you order with?
        That's fine. What email address did you use for the order?
    """)
    t.customer("[|It's |Should be |Try ]{email}")
    t.known.add("order")  # the agent has it on screen


def give_email(t: Talk) -> None:
    t.customer("""
        {email}
        [It's|It should be|My email is|I use] {email}
        {email}, [the name is|under] {full_name}
    """)


def agree(t: Talk) -> None:
    t.customer("""
        Yes[| please|, please do|, go ahead|, that works].
        [Sure|Ok|Okay], [let's do that|that would be great|sounds good].
        That would be [great|perfect], [thanks|thank you].
    """)


def close(t: Talk, side_questions: Sequence[Topic]) -> None:
    if t.chance(0.06):
        return  # the customer left without a word
    t.customer("""
        [Great|Perfect|Ok|Okay|Alright|Got it], [thanks|thank you][.|!]
        [Thanks|Thank you][| so much| for your help| for checking][.|!]
        That's [a relief|good to know|really helpful], [thanks|thank you].
        [Sounds good|Makes sense|Ok, that works].
    """)
    t.agent("""
        You're welcome! Is there anything else I can help with today?
        You're welcome, {name}! Is there anything else I can help with today?
        Happy to help. Anything else I can do for you?
        My pleasure. Do you need anything else while I'm here?
    """)
    if t.chance(0.14):
        t.random.choice(side_questions)(t)
        t.customer("[Great|Perfect|Ok], that's [all|everything]. [Thanks|Thank you][.|!]")
    elif t.chance(0.12):
        return
    else:
        t.customer("""
            No, that's [all|it|everything][|, thanks|, thank you].
            [Nope|No], [all good|I'm all set|nothing else].
            That's all for [now|today][.|. Bye!]
        """)
    t.agent("""
        Thanks for contacting Fernhollow. Have a great day!
        Thanks for contacting Fernhollow, {name}. Have a great day!
        Take care, and enjoy the trails!
        Glad I could help. Have a good one!
    """)
