"""Erasing chats so that no byte of them stays in the home."""

import shutil
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime

from eed_assist.erasure.selection import Selection
from eed_assist.errors import UserError
from eed_assist.files import current_folder
from eed_assist.progress import Report, silent
from eed_assist.retrieval.articles.writer import refresh_articles
from eed_assist.retrieval.sync import refresh_words
from eed_assist.retrieval.vectors.sync import embed_history, is_embedded
from eed_assist.settings import Home
from eed_assist.store import deleting, erasures
from eed_assist.store.articles import exchange_articles
from eed_assist.store.database import connect, writing
from eed_assist.store.erasures import Erasure, ErasureFilter
from eed_assist.store.identity.fingerprints import LIVE
from eed_assist.store.outbox import Outgoing, discard
from eed_assist.store.proposals import remove_proposals
from eed_assist.store.records import delete_rows, rows_before
from eed_assist.store.rules import remove_rule
from eed_assist.store.sharing import withdraw
from eed_assist.store.staging import own_stored_chats
from eed_assist.store.ticket_links import chat_id, ticket_ids


def erase(home: Home, selection: Selection, report: Report = silent) -> None:
    """Erase what was selected, and remember it."""
    keys, finder = selection.chats.keys(), selection.finder
    with closing(connect(home)) as db:
        records: list[Erasure] = [*erasures.describe(db, keys, selection.until)]
        tickets = ticket_ids(db, keys)
        with writing(db):
            erasures.remember(db, [*records, selection.request] if selection.request else records)
            for rule in selection.rules:
                remove_rule(db, rule)
            exchange_articles(db, selection.articles, ())
            remove_proposals(db, selection.proposals)
            # How long the lead keeps a chat is for the lead to say.
            withdraw(db, keys, tell_lead=not selection.cutoff)
            if selection.records is not None:
                selection.records.delete(db)
            deleting.delete_chats(db, keys)
            deleting.delete_traces(db, keys, finder.holds if finder else None)
            _delete_side_files(home, keys)
    _discard_replies(home, tickets, finder.holds if finder else None, selection.cutoff)
    sweep(home, report)


def erase_recorded(home: Home, report: Report = silent) -> int:
    """Erase this home's own copies of what other homes erased, and return how many there were."""
    with closing(connect(home)) as db:
        own_salt = erasures.salt(db)
        remembered = ErasureFilter(db, lambda erasure: erasure.salt != own_salt)
        found = {
            stored.key: stored.chat
            for stored in (own_stored_chats(db) if remembered else ())
            if remembered.remainder(stored.chat) != stored.chat
        }
        # This home's other chats may show a menu that the other home took for a customer's words.
        common = erasures.shared_wording(db, found)
        rests = {
            key: rest
            for key, chat in found.items()
            if (rest := remembered.remainder(chat, common=common)) != chat
        }
        gone = {key for key, rest in rests.items() if not rest.turns or rest.source == LIVE}
        rows = rows_before(db, None) if remembered else ()
        records = [row for row, one in rows if remembered.erases_record(one.cells, one.day)]
        if rests or records:
            tickets = ticket_ids(db, gone)
            with writing(db):
                delete_rows(db, records)
                deleting.delete_chats(db, gone, pack_copies=False)
                for key in rests.keys() - gone:
                    deleting.shorten_chat(db, key, rests[key])
                withdraw(db, rests, tell_lead=True)
                deleting.delete_traces(db, rests, remembered.holds_term)
                _delete_side_files(home, gone)
            _discard_replies(home, tickets, remembered.holds_term)
    sweep(home, report)
    return len(rests)


def sweep(home: Home, report: Report = silent) -> None:
    """Clear what erased chats leave in checkpoints, backups, the database's files and the index.

    It does nothing unless an erasure is unfinished.
    """
    with closing(connect(home)) as db:
        if not (unswept := deleting.unswept(db)):
            return
        copies = home.checkpoints, home.backups
        for folder in copies:
            shutil.rmtree(folder, ignore_errors=True)
        home.report.unlink(missing_ok=True)
        report("Clearing the database", 0, None)
        # A folder that another process begins later is built from what is left.
        earlier = {*home.indexes.glob("v-*"), *home.articles.glob("v-*")}
        embedded = is_embedded(home)
        with ThreadPoolExecutor(1) as pool:
            vacuumed = pool.submit(deleting.vacuum, db)
            refresh_words(home, report=report)
        vacuumed.result()
        refresh_articles(home, report=report)
        busy = not deleting.empty_side_files(db)
        current = {current_folder(home.indexes), current_folder(home.articles)}
        old_indexes = any(folder.exists() for folder in earlier - current)
        if busy or old_indexes or any(any(folder.glob("*")) for folder in copies):
            raise UserError(
                "The chats are erased, but another eed-assist holds files with traces of them: "
                "close it and run the same command again."
            )
        deleting.mark_swept(db, unswept)
    if embedded:  # else it could take hours, and the app does it meanwhile
        embed_history(home, report)


def _discard_replies(
    home: Home,
    tickets: Collection[str],
    holds: Callable[[str], bool] | None,
    cutoff: datetime | None = None,
) -> None:
    """Drop the outbox's replies to some tickets, and those that hold an erased text.

    A reply from after the `cutoff` stays: its ticket was reopened since the last sync.
    """

    def is_erased(reply: Outgoing) -> bool:
        recent = cutoff is not None and reply.time >= cutoff.timestamp()
        text = f"{reply.text}\n{reply.envelope.quote}" if reply.envelope else reply.text
        return (chat_id(reply.key) in tickets and not recent) or bool(holds and holds(text))

    discard(home, is_erased)


def _delete_side_files(home: Home, keys: Collection[int]) -> None:
    """They hold what the desk could not yet write to the database."""
    for path in home.desk.glob("*.json"):
        if path.stem.isdigit() and int(path.stem) in keys:
            path.unlink(missing_ok=True)
