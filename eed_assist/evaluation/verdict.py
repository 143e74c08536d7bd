"""What the findings mean for a team lead, in plain words, and what to do next."""

from collections.abc import Iterator

from eed_assist.evaluation.results import HISTORY, SHIPPED, Evaluation, Figure
from eed_assist.text import plural

SURE_CHATS = 10  # a bootstrap over fewer is too narrow to rest a verdict on
# The share of answers from which reading each first suggestion pays. Reading is about five times as
# fast as typing, so one in five breaks even.
WORTH_USING = 0.2


def verdict(findings: Evaluation) -> str:
    facts = findings.figures_of(SHIPPED).get("facts@1")
    if not facts or findings.answer_chats < SURE_CHATS:
        chats = plural(findings.answer_chats, "tested chat")
        return f"There is too little to judge by: {chats} had a reply that holds an answer."
    low, high = (facts.value if end is None else end for end in (facts.low, facts.high))
    if low >= WORTH_USING:
        opening = "The assistant is worth using"
    elif high < WORTH_USING:
        opening = "The assistant answers too few questions yet"
    else:
        opening = "The assistant may be worth using"
    return f"{opening}: its first suggestion had the right facts for {facts.value:.0%} of answers."


def reasons(findings: Evaluation) -> Iterator[str]:
    """The sentences that follow the verdict."""
    shipped = findings.figures_of(SHIPPED)
    gains = {gain.over: gain for gain in findings.gains}
    if facts := shipped.get("facts@1"):
        right = round(facts.value * findings.answers)
        tested = plural(findings.answers, "tested reply", "tested replies")
        yield f"The first suggestion was right for {right:,} of the {tested} with an answer."
    if facts and findings.answer_chats >= SURE_CHATS:
        if facts.low is not None:
            yield f"Allowing for chance, the true share is {facts.low:.0%} to {facts.high:.0%}."
        if marked := _marked(findings):
            yield f"Of the right ones, {marked:,} had marked words, which an agent must confirm."
        search = findings.figures_of(best := findings.plain_search)["facts@1"].value
        rank = _judged(gains[best].facts, "worse", "better", "not clearly different")
        yield f"A plain search of past replies gets {search:.0%}, which is {rank}."
    if findings.chats >= SURE_CHATS:
        if findings.replies - findings.answers >= findings.answers:
            share = shipped["courtesy@3"].value
            yield f"For {share:.0%} of the routine replies, a suggestion needed little editing."
        if findings.model:
            effect = _judged(
                gains[HISTORY].difference, "helps", "harms", "makes no clear difference"
            )
            yield f"The trained model {effect}."
    if findings.leaks:
        yield "Another customer's name or address was offered with no mark."
    elif "wrong_name" in shipped:
        yield "No other customer's name or address was found unmarked in a suggestion."


def advice(findings: Evaluation) -> Iterator[str]:
    """The next steps, the most urgent first."""
    if findings.leaks:
        yield "Hide each name that is listed as a leak, with `eed-assist rules add hide NAME`."
    if findings.answer_chats < SURE_CHATS:
        yield "Import more chats, or test on newer ones with `eed-assist eval --chats FILE`."
    added = next(gain.difference for gain in findings.gains if gain.over == HISTORY)
    if findings.chats >= SURE_CHATS and added.clear and added.value < 0:
        yield "Take the model out of use with `eed-assist models off`."
    if not findings.encoder:
        yield "Run `eed-assist models download`, so that questions are matched by their meaning."
    if not findings.articles:
        yield "Add your help articles with `eed-assist articles add`."
    if _marked(findings):
        yield "Approve the commonest answers in `eed-assist review`, which takes their marks off."
    if findings.gaps:
        yield "Save a reply to each common question that is listed, in `eed-assist review`."
    yield "After a week of use, see what agents really accepted with `eed-assist report`."


def _marked(findings: Evaluation) -> int:
    """How many right first suggestions were one-offs."""
    shipped, none = findings.figures_of(SHIPPED), Figure(0)
    share = shipped.get("facts@1", none).value - shipped.get("unmarked@1", none).value
    return round(share * findings.answers)


def _judged(lead: Figure | None, ahead: str, behind: str, unclear: str) -> str:
    """The words for the shipped assistant's lead over another system."""
    return unclear if not (lead and lead.clear) else ahead if lead.value > 0 else behind
