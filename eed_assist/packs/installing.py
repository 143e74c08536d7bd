"""Installing a pack beside the agent's own chats. Every step may be repeated after a crash."""

import shutil
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec
from filelock import FileLock
from sqlite_utils import Database

from eed_assist.article import Article, Section
from eed_assist.chat import Chat, Turn
from eed_assist.erasure.erase import erase_recorded
from eed_assist.erasure.selection import mentions
from eed_assist.errors import UserError
from eed_assist.files import current_folder
from eed_assist.generation import registry
from eed_assist.generation.bundle import Bundle
from eed_assist.packs import packfile
from eed_assist.packs.model_validation import check_graph, validate_model
from eed_assist.packs.packfile import Contents, Pack, PackedChat, opened, refusing
from eed_assist.packs.packing import maker
from eed_assist.packs.sending import set_team_folder
from eed_assist.packs.vectors import check_vectors, install_vectors
from eed_assist.privacy.customers import numbered
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.masker import hide_pattern
from eed_assist.progress import Report, counted, silent
from eed_assist.retrieval.articles.writer import refresh_articles
from eed_assist.retrieval.index import DAMAGE
from eed_assist.retrieval.sync import open_index, refresh, refresh_words
from eed_assist.retrieval.vectors.encoder import MODEL, TOKENIZER, Encoder, pretrained_encoder
from eed_assist.retrieval.vectors.encoder_files import copy_encoder, install_encoder
from eed_assist.retrieval.vectors.sync import index_encoder, saved_texts
from eed_assist.settings import Home
from eed_assist.store import deleting, erasures
from eed_assist.store.articles import all_articles, replace_pack_articles
from eed_assist.store.database import connect, get_meta, set_meta, writing
from eed_assist.store.erasure_hashes import ErasureHash, ErasureHashes
from eed_assist.store.erasures import Erasure, ErasureFilter
from eed_assist.store.identity.fingerprints import PACK, given_key
from eed_assist.store.index_queue import ask_for_rebuild
from eed_assist.store.pack_keys import PackKeys
from eed_assist.store.rules import Rule, all_rules, replace_pack_rules
from eed_assist.store.staging import Batch, staged
from eed_assist.text import printable

_MODELS = "pack_models"  # the bundles that packs brought, so that no other is ever removed
_DISK_NEEDED = 4  # times the unpacked size: the store, its log, the index and its tables


@dataclass(frozen=True)
class Installed:
    contents: Contents
    rules: Sequence[Rule] = ()
    erased: int = 0  # the agent's own chats that went, since the lead has erased them
    own: bool = False  # it was made from this very home, so there was nothing to do


def install_pack(
    home: Home, path: Path, *, older: bool = False, report: Report = silent
) -> Installed:
    """`older` lets it replace a pack that was made later."""
    report("Checking the pack", 0, None)
    with opened(path) as pack, tempfile.TemporaryDirectory(prefix="eed-assist-") as name:
        contents, scratch = pack.contents, Path(name)
        _check_space(home, pack)
        with refusing(path):
            lexicon, rules, articles, hashes = _small_parts(pack)
            deque(pack.lines(packfile.ERASED, Erasure), maxlen=0)
            check_vectors(pack)
            if contents.model:
                validate_model(pack.unpack_model(scratch / contents.model))
            encoder = _new_encoder(home, pack, scratch / ".encoder")
        with closing(connect(home)) as db, FileLock(home.path / "install.lock"):
            if contents.maker == maker(db):
                return Installed(contents, own=True)
            if not older:
                _check_age(db, contents)
            is_erased = _erased_since(db, contents, hashes)
            with staged(db, home) as batch:
                with refusing(path):
                    batch.add_all(map(PackKeys(batch).record, _chats(pack, is_erased, report)))
                bundle = _copy_model(home, db, pack, contents.model) if contents.model else None
                with writing(db):
                    erasures.remember(db, pack.lines(packfile.ERASED, Erasure), hashes)
                    _remove_older_chats(batch, contents)
                    rules, articles = _replace_texts(db, contents, rules, articles)
                    set_meta(db, "pack_lexicon", lexicon)
                    set_meta(db, "pack_tuning", msgspec.json.encode(contents.tuning))
                    set_meta(db, "pack_made", contents.made.isoformat())
                    set_team_folder(db, contents.folder and contents.folder.seen_from(path))
                    ask_for_rebuild(db)
                    batch.publish()
            # Before the slow steps, so that stopping in them leaves no old model with new chats.
            _switch_model(home, db, bundle)
            if encoder:
                copy_encoder(encoder, home.folder(home.encoders))
            gone = erase_recorded(home, report=report)
            _update_indexes(home, pack, report)
    return Installed(msgspec.structs.replace(contents, articles=len(articles)), rules, gone)


def _update_indexes(home: Home, pack: Pack, report: Report) -> None:
    refresh_words(home, report=report)
    with ExitStack() as stack:
        known = None
        # If an open app replaces the index meanwhile, the texts are embedded instead.
        with suppress(*DAMAGE), closing(open_index(home, report)) as index:
            # Within the index, so that erasing also reaches what a killed install leaves.
            scratch = tempfile.TemporaryDirectory(dir=index.folder, ignore_cleanup_errors=True)
            known = Path(stack.enter_context(scratch))
            install_vectors(pack, index, index_encoder(home, index), saved_texts(home), known)
        refresh(home, report=report)
        refresh_articles(home, known=known, report=report)


def _small_parts(pack: Pack) -> tuple[bytes, list[Rule], list[Article], list[ErasureHash]]:
    lexicon = pack.read(packfile.LEXICON)
    rules = [msgspec.structs.replace(r, origin="pack") for r in pack.lines(packfile.RULES, Rule)]
    try:
        Lexicon.loads(lexicon)
        for rule in rules:
            if rule.kind == "hide":
                hide_pattern(rule.text)
    except UserError as error:
        raise ValueError("its masking rules cannot be read") from error
    articles = [_printable(article) for article in pack.lines(packfile.ARTICLES, Article)]
    return lexicon, rules, articles, list(pack.lines(packfile.ERASURES, tuple[str, str]))


def _printable(article: Article) -> Article:
    sections = (Section(printable(each.heading), printable(each.text)) for each in article.sections)
    names = {name: printable(getattr(article, name)) for name in ("id", "title", "url")}
    return msgspec.structs.replace(article, sections=tuple(sections), **names)


def _new_encoder(home: Home, pack: Pack, scratch: Path) -> Encoder | None:
    """The pack's encoder, unpacked and tried out. None if it has none, or the last pack's."""
    if not pack.contents.encoder:
        return None
    check_graph(model := pack.read(packfile.ENCODER))
    files = model, pack.read(packfile.ENCODER_TOKENIZER)
    with suppress(UserError):  # a damaged one is replaced
        own = pretrained_encoder(home) if current_folder(home.encoders) else None
        if own and (own.read(MODEL), own.read(TOKENIZER)) == files:
            return None
    return install_encoder(scratch, printable(pack.contents.encoder), *files)


def _check_space(home: Home, pack: Pack) -> None:
    folder = next(folder for folder in (home.path, *home.path.parents) if folder.exists())
    if (needed := _DISK_NEEDED * pack.unpacked_size) > shutil.disk_usage(folder).free:
        raise UserError(f"This pack needs {needed / 1e6:,.0f} MB in {folder}: free some space.")


def _check_age(db: Database, contents: Contents) -> None:
    if (made := get_meta(db, "pack_made")) and contents.made < datetime.fromisoformat(made):
        raise UserError(
            f"This pack ({contents.made:%Y-%m-%d %H:%M} UTC) is older than the one installed "
            f"({made[:10]} {made[11:16]} UTC): add --older to go back to it."
        )


def _unknown_to_pack(db: Database, contents: Contents) -> ErasureFilter:
    """What was erased here, or by the lead after the pack was made."""

    def is_unknown(erasure: Erasure) -> bool:
        leads = erasures.home_id(erasure.salt) == contents.maker
        return not leads or erasure.made > contents.made.timestamp()

    return ErasureFilter(db, is_unknown)


def _erased_since(
    db: Database, contents: Contents, hashes: Sequence[ErasureHash]
) -> Callable[[Chat], bool]:
    """Tells the pack's chats that were erased without its knowing."""
    remembered = _unknown_to_pack(db, contents)
    unknown_hashes = ErasureHashes(set(erasures.all_hashes(db)).difference(hashes))
    return lambda chat: (
        remembered.erased_by_maker(chat, contents.maker)
        or unknown_hashes.has_key(given_key(chat))
        or remembered.remainder(chat) != chat
    )


def _chats(pack: Pack, is_erased: Callable[[Chat], bool], report: Report) -> Iterator[Chat]:
    chats = pack.lines(packfile.CHATS, PackedChat)
    before = -1
    for chat in counted(chats, "Installing", pack.contents.chats, report):
        if chat.key <= before:  # which also shows that none comes twice
            raise ValueError("its chats are out of order")
        before = chat.key
        turns = [Turn(t.role, t.text, outcome=t.outcome, state=t.state) for t in chat.turns]
        turns[-1] = msgspec.structs.replace(turns[-1], time=chat.day or None)
        if chat.counts_with is not None:
            turns = list(numbered(turns, chat.counts_with, chat.group))
        if not is_erased(masked := Chat(f"{chat.key:016x}", tuple(turns), PACK)):
            yield masked


def _remove_older_chats(batch: Batch, contents: Contents) -> None:
    """Those that the lead has erased must leave no trace in the log or on the disk either."""
    remembered, hashes = ErasureFilter(batch.db), ErasureHashes(erasures.all_hashes(batch.db))
    erased = {
        stored.key
        for stored in batch.older_pack()
        if remembered.erased_by_maker(stored.chat, contents.maker)
        or hashes.has_key(given_key(stored.chat))
    }
    batch.drop_older_pack()
    if erased:
        deleting.delete_traces(batch.db, erased)


def _replace_texts(
    db: Database, contents: Contents, rules: list[Rule], articles: list[Article]
) -> tuple[list[Rule], list[Article]]:
    """Store and return the pack's rules and articles, without those that were erased since."""
    erased_since = _unknown_to_pack(db, contents).erased_everywhere
    rules = [rule for rule in rules if not mentions(rule, erased_since)]
    articles = [article for article in articles if not mentions(article, erased_since)]
    before = _pack_texts(db)
    replace_pack_rules(db, rules)
    replace_pack_articles(db, articles)
    # What the lead has erased from the older pack must leave no trace in the log or on the disk.
    erased = ErasureFilter(db).erased_everywhere
    if any(mentions(item, erased) for item in before - _pack_texts(db)):
        deleting.delete_traces(db, (), erased)
    return rules, articles


def _pack_texts(db: Database) -> set[Rule | Article]:
    items: list[Rule | Article] = [*all_rules(db), *all_articles(db)]
    return {item for item in items if item.origin == "pack"}


def _pack_models(db: Database) -> list[str]:
    return get_meta(db, _MODELS, "").split()


def _copy_model(home: Home, db: Database, pack: Pack, name: str) -> Bundle:
    if not (home.models / name).exists():
        set_meta(db, _MODELS, " ".join([*_pack_models(db), name]))
    scratch = home.folder(home.models) / ".unpacked"  # one name, so a killed run's is cleared
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        return Bundle.open(pack.unpack_model(home.folder(scratch) / name)).install(home)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _switch_model(home: Home, db: Database, bundle: Bundle | None) -> None:
    """An older pack's model goes with its chats: it may have learned from some since erased."""
    if bundle:
        registry.switch(home, bundle)
    kept = []
    for name in _pack_models(db):
        if bundle and name == bundle.name:
            kept.append(name)
        else:
            registry.discard(home, name)
    set_meta(db, _MODELS, " ".join(kept))
