from contextlib import asynccontextmanager, closing

import pytest

from eed_assist.chat import Chat, Turn
from eed_assist.errors import UserError
from eed_assist.importers.run import import_chats
from eed_assist.review import session
from eed_assist.review.session import ReviewSession
from eed_assist.store.rules import Rule
from eed_assist.suggest.assistant import Assistant
from eed_assist.tui.review import listing
from eed_assist.tui.review.app import ReviewApp
from tests.team.support import PHOTO, RETURNS, ask, command, rows, rule

TWIN = "could you send me a photo of the leak, please"


def reply(home, *texts):
    turns = [(Turn("customer", "Hm"), Turn("agent", text, "2025-06-01")) for text in texts]
    import_chats(home, (Chat(str(number), each) for number, each in enumerate(turns)))


def stored(home):
    return rows(home, "SELECT kind, text, replacement FROM rules")


def test_twins_are_grouped_with_counts_and_last_use(lead):
    reply(lead, TWIN, RETURNS.replace("30", "60"))
    with closing(ReviewSession(lead)) as under:
        first = under.groups()[0]
        assert [one.text for one in first.replies] == [PHOTO, TWIN]
        assert (first.uses, first.time) == (6, "2025-06-01")
        assert len(under.groups("returns")) == 2
        assert under.groups("foto of the leek")[0] is first
        assert not under.groups("zzzzzz") and not under.groups("%")


def test_search_reaches_past_the_listed_replies(lead, monkeypatch):
    reply(lead, "The spout unscrews for cleaning.")
    monkeypatch.setattr(session, "LISTED", 2)
    with closing(ReviewSession(lead)) as under:
        assert len(under.groups()) == 2
        assert [group.text for group in under.groups("spout")] == [
            "The spout unscrews for cleaning."
        ]


def test_a_ruling_that_could_not_hold_is_refused(lead):
    rule(lead, Rule("block_phrase", "30-day"))
    with closing(ReviewSession(lead)) as under:
        (group,) = under.groups("returns")
        for attempt in lambda: under.rule_on([group], "approve"), lambda: under.clear(group):
            with pytest.raises(UserError, match="30-day"):
                attempt()
        with pytest.raises(UserError, match="'30-day' would still block"):
            under.rule_on(under.groups("photo")[:1], "reword", "Send it within the 30-day limit.")
        assert len(stored(lead)) == 1
        under.rule_on([group], "reword", "Returns are free.")
        assert under.status(group)[:2] == ("reworded", "Returns are free.")


@asynccontextmanager
async def reviewing(home, size=(80, 24), *, keys=("tab",)):
    """The keys take it from the topics, on which it opens, to the list of replies."""
    with closing(ReviewSession(home)) as under:
        async with ReviewApp(under).run_test(size=size) as pilot:
            await pilot.press(*keys)
            await pilot.pause()
            yield pilot


def shown(pilot):
    return "\n".join(strip.text for strip in pilot.app.screen._compositor.render_strips())


async def test_approve_block_reword_clear_and_undo(lead):
    async with reviewing(lead) as pilot:
        one, two, three = (group.text for group in pilot.app.main.listing.items[:3])
        await pilot.press("a", "b", "r", "!", "enter")
        made = [("approve", one, ""), ("block", two, ""), ("reword", three, three + "!")]
        assert stored(lead) == made
        assert all(word in shown(pilot) for word in ("✓ approved", "✗ blocked", "→ reworded"))
        await pilot.press("home", "b", "c")
        assert stored(lead) == [made[2], ("block", one, "")]
        await pilot.press("u", "u")
        assert sorted(stored(lead)) == made
        await pilot.press("tab")
        assert len(pilot.app.main.listing.items) == 3
        await pilot.press("shift+tab", "shift+tab", "shift+tab", "c")
        assert sorted(stored(lead)) == made[1:]


async def test_a_phrase_from_the_search_and_the_mode(lead):
    async with reviewing(lead) as pilot:
        await pilot.press("slash", *"30 day", "enter", "p", "down", "enter")
        assert "needs new words" in shown(pilot)
        await pilot.press("1", "4", "enter")
        assert "30-day → 14" in shown(pilot) and not stored(lead)
        await pilot.press("enter")
        assert "Agents get: We offer 14 returns" in shown(pilot)
        await pilot.press("m", "enter", "o")
        assert "Past chat" in shown(pilot)
        await pilot.press("escape")
        assert "APPROVED ONLY" in shown(pilot)
    assert stored(lead) == [("reword_phrase", "30 day", "14"), ("mode", "approved-only", "")]


async def test_markup_is_text_and_a_long_list_goes_on(lead, monkeypatch):
    monkeypatch.setattr(listing, "PAGE", 4)
    reply(lead, *["Press [/b] and [bold]hold"] * 9)
    async with reviewing(lead, (70, 14)) as pilot:
        assert shown(pilot).count("[/b] and [bold]") == 2
        await pilot.press(*["down"] * 7)
        assert pilot.app.main.listing.highlighted == 6
        await pilot.press("b")
        await pilot.pause()
        assert "✗ blocked" in shown(pilot)


async def test_an_empty_home_says_how_to_begin(home):
    async with reviewing(home) as pilot:
        await pilot.press("a", "r", "c", "o", "u", "down")
        assert "eed-assist import" in shown(pilot)
    assert "needs a terminal" in command(home, "review")[0]


CLAIM = (
    "Thank you for sending the photos and the receipt, which our team has now gone through with "
    "care. We know that the wait has been longer than anyone would like, and we are sorry for it. "
    "Every claim is read by two people, who compare it with the terms that held on the day of the "
    "purchase. Your claim is {}. Write to us if anything is unclear."
)


async def test_a_ruling_shows_each_wording_and_takes_only_ticked_lookalikes(lead):
    approved, declined, accepted = map(CLAIM.format, ("approved", "declined", "accepted"))
    reply(lead, *[approved] * 9, approved.replace("unclear.", "unclear!"), declined, declined)
    reply(lead, *[approved] * 9, approved.replace("unclear.", "unclear!"), declined, accepted)
    async with reviewing(lead) as pilot:
        await pilot.press("b")
        assert all(word in shown(pilot) for word in ("unclear!", "declined", "accepted"))
        await pilot.press("escape")
        assert not stored(lead)
        await pilot.press("b", "enter")
        book = pilot.app.main.review.book
        assert [book.for_display(text) for text in (approved, declined)] == [None, declined]
        await pilot.press("u", "home", "b", "down", "down", "down", "space", "enter")
        assert [text for _, text, _ in stored(lead)] == [approved, accepted]
        await pilot.press("u")
        assert not stored(lead)


def test_the_command_names_each_wording_first(lead):
    reply(lead, TWIN, PHOTO.replace("leak", "lid"))
    said = command(lead, "rules", "add", "block", PHOTO, "--dry-run")[1]
    assert f"Also reaches (1×): {TWIN}" in said and "Leaves alone (1×): Could" in said
    assert not stored(lead)


async def test_what_is_held_back_is_marked_and_approving_frees_it(lead):
    rare = "Could you send me a photo of the Bakelite?"
    chats = [Chat("rare", (Turn("customer", "The handle melted"), Turn("agent", rare)))]
    import_chats(lead, chats)

    def suggested():
        with Assistant(lead) as assistant:
            return [one.text for one in assistant.suggest(ask("The handle melted")).suggestions]

    assert rare not in suggested()
    async with reviewing(lead) as pilot:
        await pilot.press("tab", "tab")
        (group,) = pilot.app.main.listing.items
        assert [rare[slice(*part)] for part in pilot.app.main.review.status(group).unshared] == [
            "Bakelite"
        ]
        assert "Agents get: Could you send me a photo of the {detail}?" in shown(pilot)
        await pilot.press("a")
        assert not pilot.app.main.listing.items
    assert rare in suggested()


async def test_a_view_that_few_replies_are_in_is_sifted_step_by_step(lead, monkeypatch):
    monkeypatch.setattr(listing, "PAGE", 1)
    reply(lead, "The zorblat unscrews.")
    async with reviewing(lead) as pilot:
        screen = pilot.app.screen
        screen.action_turn(2)
        assert screen.listing.sifting and not screen.listing.items
        assert "Looking" in str(screen.detail.content)
        while screen.listing.sifting:
            await pilot.pause()
        assert "The zorblat unscrews." in [group.text for group in screen.listing.items]
        assert screen.listing.highlighted == 0
