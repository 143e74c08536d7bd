"""Asking the team's own system for the records of one e-mail address or one id."""

import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import closing
from typing import Any
from urllib.parse import quote, urlsplit

from cachetools import TTLCache

from eed_assist.connectors.addresses import server_address
from eed_assist.connectors.credentials import Credential, Vault
from eed_assist.connectors.http import Api
from eed_assist.connectors.protocol import NotFound
from eed_assist.errors import UserError
from eed_assist.privacy.fields.values import flat, id_key
from eed_assist.records.choosing import FRESH_SECONDS, LOOKUP_SECONDS
from eed_assist.records.columns import address_in, field_keys, find_key_columns
from eed_assist.settings import Home
from eed_assist.store.database import connect
from eed_assist.store.erasures import ErasureFilter
from eed_assist.store.records import MOST_ROWS, CustomerRecord, RecordSource, save_source

BY_ADDRESS, BY_ID = "{email}", "{id}"
MOST_IDS = 3  # At most this many of a chat's ids are looked up.


def add_live_source(home: Home, url: str, secret: str = "", header: str = "") -> RecordSource:
    """The secret goes in `header`, or else as a bearer token."""
    server_address(url, ("https", "http"))
    if url.count(BY_ADDRESS) + url.count(BY_ID) != 1 or "{" in urlsplit(url).netloc:
        raise UserError(
            f"Put {BY_ADDRESS} or {BY_ID} once in the address, after its host, "
            f"as in https://shop.example/api/orders?email={BY_ADDRESS}."
        )
    if not (secret + header).isascii() or not (secret + header).isprintable() or " " in header:
        raise UserError("The secret or its header has a character that HTTP does not allow.")
    chosen = {"header": header or "Authorization"} if secret else {}
    source = RecordSource(url, is_live=True, chosen=chosen)
    vault(home, source).put(Credential(secret)) if secret else vault(home, source).remove()
    with closing(connect(home)) as db:
        save_source(db, source)
    return source


def vault(home: Home, source: RecordSource) -> Vault:
    return Vault(home, f"records {source.shown_name}")


class LiveRecords:
    """Each request runs on a thread of its own, and its answer is kept only in memory."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._asked = TTLCache[tuple[str, str], Future[list[CustomerRecord]]](256, FRESH_SECONDS)
        self._late: set[Future[list[CustomerRecord]]] = set()

    def find(
        self, sources: Sequence[RecordSource], address: str, ids: Sequence[str], seconds: float
    ) -> tuple[list[CustomerRecord], str]:
        """The records that have come within `seconds`, and a sentence on any that have not."""
        asked = [
            self._request(source, value)
            for source in sources
            for value in (ids[:MOST_IDS] if BY_ID in source.name else [address])
            if value
        ]
        late = wait([one for one in asked if one not in self._late], seconds).not_done
        self._late |= late
        found, problem = [], ""
        for one in asked:
            if not one.done():
                problem = "The customer's record has not come yet."
            elif error := one.exception():
                cause = error if isinstance(error, UserError) else "Its answer cannot be read."
                problem = f"The customer's record could not be looked up. {cause}"
            else:
                found += one.result()
        return found, problem

    def have_come(self) -> bool:
        """Whether an answer has come that `find` had stopped waiting for."""
        done = {one for one in self._late if one.done()}
        self._late -= done
        return bool(done)

    def _request(self, source: RecordSource, value: str) -> Future[list[CustomerRecord]]:
        def work() -> None:
            try:
                future.set_result(self._ask(source, value))
            except Exception as error:  # `find` reports it
                future.set_exception(error)

        if not (known := self._asked.get((source.name, value))):
            known = future = self._asked[source.name, value] = Future[list[CustomerRecord]]()
            threading.Thread(target=work, name="records", daemon=True).start()
        return known

    def _ask(self, source: RecordSource, value: str) -> list[CustomerRecord]:
        header = source.chosen.get("header")
        credential = vault(self._home, source).get() if header else Credential()
        token = "Bearer " * (header == "Authorization") + credential.secret
        sent = quote(value, safe="")
        url = source.name.replace(BY_ADDRESS, sent).replace(BY_ID, sent)
        api = Api(url, lambda: {header: token} if header else {}, hide=credential.hidden_in)
        try:
            answer = api.read("GET", url, timeout=LOOKUP_SECONDS)
        except NotFound:
            return []
        finally:
            api.close()
        found = (_record(one, source, value) for one in list(_objects(answer))[:MOST_ROWS])
        with closing(connect(self._home)) as db:
            erased, today = ErasureFilter(db).erases_record, time.strftime("%Y-%m-%d")
            return [one for one in found if one and not erased(one.fields.values(), today)]


def _objects(answer: Any) -> Iterator[dict[str, Any]]:
    """One record, a list of them, or either in a wrapper such as {"orders": [...], "count": 2}."""
    if isinstance(answer, list):
        yield from (one for one in answer if isinstance(one, dict))
    elif isinstance(answer, dict) and isinstance(answer.get("data"), list):
        yield from _objects(answer["data"])
    elif isinstance(answer, dict):
        own = {key: value for key, value in answer.items() if not isinstance(value, dict | list)}
        inner = [list(_objects(value)) for key, value in answer.items() if key not in own]
        fullest = max(inner, key=lambda found: sum(map(len, found[:1])), default=[])
        has_text = any(isinstance(value, str) and len(value) > 2 for value in own.values())
        holds_the_ids = not _has_id(own) and any(map(_has_id, fullest[:1]))
        yield from fullest if inner and (holds_the_ids or not has_text) else [answer]


def _has_id(answer: dict[str, Any]) -> bool:
    given = flat(answer)
    return "id" in find_key_columns(list(given), [list(given.values())], {})


def _record(answer: dict[str, Any], source: RecordSource, asked: str) -> CustomerRecord | None:
    """The answer as a record.

    It is None if it is not the one asked for, as a search may be fuzzy.
    """
    given = flat(answer)
    header, cells = list(given), list(given.values())
    places = find_key_columns(header, [cells], {})
    addresses = {address_in(cell): at for at, cell in enumerate(cells) if address_in(cell)}
    if addresses and all(cells[at].count("@") > 1 for at in addresses.values()):
        return None  # it is a list of several customers' records, flattened into one
    if BY_ID in source.name:
        matching = [at for at, cell in enumerate(cells) if id_key(cell) == id_key(asked)]
        if not matching:
            return None
        places["id"], address = matching[0], next(iter(addresses), "")
    elif not given or (addresses and asked not in addresses):
        return None
    else:
        address = asked
    places |= {"address": addresses[address]} if addresses else {}
    fields = {key: cell for key, cell in zip(field_keys(header, places), cells, strict=True) if key}
    return CustomerRecord(fields, id_key(cells[places["id"]]) if "id" in places else "", address)
