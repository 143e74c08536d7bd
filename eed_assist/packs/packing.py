"""Writing a lead's model, masked history and rules into one file."""

import os
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace
from sqlite_utils import Database

from eed_assist.chat import Chat
from eed_assist.erasure.retention import apply_retention
from eed_assist.errors import UserError
from eed_assist.files import copy_permissions, replacing
from eed_assist.generation.bundle import MANIFEST, Bundle, current_bundle
from eed_assist.generation.tokenizer import Tokenizer
from eed_assist.packs import packfile
from eed_assist.packs.packfile import Contents, PackedChat, PackedTurn, PackWriter
from eed_assist.packs.screening import screened_lexicon, screened_rules, shown_texts, shown_values
from eed_assist.packs.shared_folder import SharedFolder
from eed_assist.packs.vectors import add_vectors
from eed_assist.privacy.customers import pack_customer
from eed_assist.privacy.masker import hide_pattern
from eed_assist.progress import Report, counted, silent
from eed_assist.retrieval.articles.writer import refresh_articles
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.schema import Tuning
from eed_assist.retrieval.sync import open_index, refresh
from eed_assist.retrieval.vectors.encoder import ENGLISH_SHARE, MODEL, TOKENIZER, pretrained_encoder
from eed_assist.retrieval.vectors.spelling_encoder import SPELLING
from eed_assist.retrieval.vectors.sync import index_encoder
from eed_assist.settings import Home
from eed_assist.store import erasures, history
from eed_assist.store.articles import current_articles
from eed_assist.store.database import connect
from eed_assist.store.erasures import ErasedChat, Erasure
from eed_assist.store.rules import Rule, all_rules
from eed_assist.text import plural


@dataclass(frozen=True)
class Packed:
    contents: Contents
    rules: Sequence[Rule]
    remarks: Sequence[str]

    @property
    def summary(self) -> str:
        return summary(self.contents, self.rules)


def summary(contents: Contents, rules: Sequence[Rule]) -> str:
    saved = sum(rule.kind == "saved" for rule in rules)
    others, articles = len(rules) - saved, contents.articles
    return (
        f"{plural(contents.chats, 'masked chat')}, "
        f"{plural(saved, 'saved reply', 'saved replies')}, "
        + f"{plural(articles, 'article')}, " * bool(articles)
        + f"{plural(others, 'rule')} and "
        + (f"model {contents.model}" if contents.model else "no model")
    )


def maker(db: Database) -> int:
    return erasures.home_id(erasures.salt(db))


def make_pack(
    home: Home,
    path: Path,
    *,
    with_model: bool = True,
    folder: SharedFolder | None = None,
    report: Report = silent,
) -> Packed:
    """Write a pack, whole or not at all."""
    _check_target(path)
    bundle = current_bundle(home) if with_model else None
    apply_retention(home, report)
    with closing(connect(home)) as db:
        erased, articles = erasures.count(db), current_articles(db)
        if not (history.count(db) or all_rules(db) or articles or erased):
            raise UserError("There is nothing to pack yet: run `eed-assist import FILE` first.")
        # Chats that were indexed one by one were masked without what the later ones teach.
        with closing(open_index(home, report)) as index:
            updated = index.metadata.learned_at != index.metadata.seq
        refresh(home, full=updated, report=report)
        refresh_articles(home, report=report)
        with (
            closing(open_index(home, report)) as index,
            replacing(path.resolve()) as file,
            closing(PackWriter(file)) as writer,
        ):
            index.freeze()
            writer.add_lines(packfile.ERASURES, erasures.all_hashes(db))
            writer.add_lines(packfile.ERASED, filter(_travels, erasures.all_erasures(db)))
            # An article's source is a path on this machine.
            writer.add_lines(packfile.ARTICLES, (replace(each, source="") for each in articles))
            if encoder := pretrained_encoder(home):
                writer.add(packfile.ENCODER, [encoder.read(MODEL)])
                writer.add(packfile.ENCODER_TOKENIZER, [encoder.read(TOKENIZER)])
            rules, remarks = _add_rules(writer, db, index, report)
            keys = _add_chats(writer, index, report)
            if bundle:
                remarks += _add_model(writer, bundle, index, keys)
            vectors, in_use = None, index_encoder(home, index)
            # A model that adapted the encoder may stay here, and spelling is quick to embed.
            if in_use is not SPELLING and (bundle or in_use is encoder):
                saved = (text for r in rules if r.kind == "saved" for text in (r.text, r.title))
                vectors = add_vectors(writer, home, index, in_use, saved)
            model = bundle.name if bundle else None
            contents = writer.seal(
                Contents(
                    made=datetime.now(UTC),
                    maker=maker(db),
                    chats=len(keys),
                    model=model,
                    articles=len(articles),
                    encoder=encoder.name if encoder else None,
                    vectors=vectors,
                    tuning=_tuning(index),
                    folder=folder,
                )
            )
            if erasures.count(db) != erased:
                raise UserError("Chats were erased while the pack was written: run `pack` again.")
            if not copy_permissions(path, file):
                remarks.append(
                    f"The last pack's group or permissions could not be kept, so check that your "
                    f"agents can read {path}. You can keep only a group that you belong to."
                )
    return Packed(contents, rules, remarks)


def _tuning(index: Index) -> Tuning:
    languages, is_english = index.metadata.languages, index.metadata.english >= ENGLISH_SHARE
    is_one = len(languages) == 1 and is_english == (languages[0] == "en")
    return Tuning(index.metadata.style_weight, languages[0] if is_one else "")


def _travels(erasure: Erasure) -> bool:
    """A date alone would erase chats on agents' machines that the lead has never seen."""
    return isinstance(erasure, ErasedChat) or erasure.term is not None


def _check_target(path: Path) -> None:
    if path.is_dir() or not path.parent.is_dir():
        raise UserError(f"Cannot write {path}: name a file in a folder that exists.")
    if not os.access(folder := path.resolve().parent, os.W_OK):
        raise UserError(
            f"Cannot write to {folder}: check that its drive is connected and not read-only, "
            "and that you may write there."
        )
    if path.exists() and path.stat().st_size and path.suffix != ".eedpack":
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if packfile.CONTENTS in archive.namelist():
                    return
        raise UserError(f"{path} exists and is no pack: choose a new name, such as team.eedpack.")


def _add_rules(
    writer: PackWriter, db: Database, index: Index, report: Report
) -> tuple[list[Rule], list[str]]:
    def originals() -> Iterator[Chat]:
        records = counted(history.records(db), "Checking the rules", index.metadata.chats, report)
        return (record.chat for record in records)

    lexicon = screened_lexicon(index.lexicon, index.metadata.hide, originals)
    rules, remarks = screened_rules(
        all_rules(db), lexicon, originals, lambda: shown_texts(db, index), shown_values(db, index)
    )
    writer.add(packfile.LEXICON, [lexicon.dumps()])
    writer.add_lines(packfile.RULES, (replace(rule, origin="live") for rule in rules))
    return rules, remarks


def _add_chats(writer: PackWriter, index: Index, report: Report) -> set[int]:
    """Ids, sources, authors and times of day can each point to a person, so they stay here."""
    keys = set[int]()

    def packed() -> Iterator[PackedChat]:
        for key, chat in counted(index.numbered_chats(), "Packing", index.metadata.chats, report):
            if chat.turns:
                keys.add(key)
                turns = tuple(PackedTurn(t.role, t.text, t.outcome, t.state) for t in chat.turns)
                _, witness, group = pack_customer(chat.turns)
                yield PackedChat(key, turns, (chat.time or "")[:10], witness, group)

    writer.add_lines(packfile.CHATS, packed())
    return keys


def _add_model(writer: PackWriter, bundle: Bundle, index: Index, keys: set[int]) -> list[str]:
    if hide := [hide_pattern(pattern) for pattern in index.metadata.hide]:
        pieces = Tokenizer(bundle.read("tokenizer.json").decode()).pieces()
        shown = index.lexicon.ordinary
        words = [piece for piece in pieces if len(piece) > 4 and piece.strip().lower() not in shown]
        if any(pattern.fullmatch(word.strip()) for pattern in hide for word in words):
            raise UserError(
                f"Model {bundle.name} learned words that you have since hidden: "
                "run `eed-assist train --fresh --use`, or pack with --no-model."
            )
    writer.add(packfile.MODEL + MANIFEST, [(bundle.folder / MANIFEST).read_bytes()])
    for name in bundle.manifest.files:
        writer.add(packfile.MODEL + name, [bundle.read(name)])
    if gone := len(bundle.seen() - keys):
        return [
            f"Model {bundle.name} learned from the masked text of chats that are gone ({gone:,}). "
            "For a model without them, run `eed-assist train --use` and pack again."
        ]
    return []
