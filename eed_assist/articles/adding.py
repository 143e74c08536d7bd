"""Adding, updating and removing articles."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from msgspec.structs import replace
from rapidfuzz import fuzz, process
from sqlite_utils import Database

from eed_assist.article import Article
from eed_assist.articles.blocks import Findings, web_address
from eed_assist.articles.markdown import published_path
from eed_assist.articles.readers import COLLECTIONS, PAGES, file_type, read_articles
from eed_assist.errors import UserError
from eed_assist.importers.files.documents import Document, check_encoding, files_in, opened
from eed_assist.progress import Report, silent
from eed_assist.settings import Home
from eed_assist.store.articles import all_articles, exchange_articles, own_articles
from eed_assist.store.database import connect, writing
from eed_assist.store.erasures import ErasureFilter
from eed_assist.text import folded, printable

# Two texts with one id are versions of one article if their similarity, out of 100, is at least
# this.
REVISION = 70
# So many characters are compared to tell whether one text is a revision of another.
COMPARED_CHARS = 5000
RENAMED_CHARS = 1000  # So many are compared to recognise an internal article under a new name.
SHORT_CHARS = 20  # A text of at most this many characters is compared together with its title.
MOST_NAMED = 10  # The summary lists at most this many entries under one heading.
_HOST = re.compile(r"[\w-]+(?:\.[\w-]+){2,}")  # such as help.shop.example
_LABELLED = "Internal, since they hold a note for staff (take it out, then add them with --public)"


@dataclass
class ArticleFile:
    source: str
    articles: list[Article]
    # Whether its records have ids. A file with only some of them may then be a partial update.
    named: bool


@dataclass
class ArticleChanges:
    added: list[Article] = field(default_factory=list)
    updated: list[Article] = field(default_factory=list)
    unchanged: int = 0
    removed: list[Article] = field(default_factory=list)
    missing: list[Article] = field(default_factory=list)  # kept, but no longer where they were
    # This has one sentence for each file that could not be read.
    problems: list[str] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    # This counts the articles that a field made internal, by that field.
    internal: Counter[str] = field(default_factory=Counter)
    # This counts those that a label in their own text made internal.
    labelled: Counter[str] = field(default_factory=Counter)
    markup: Counter[str] = field(default_factory=Counter)  # sentences left out, by file or page
    warnings: list[str] = field(default_factory=list)

    def note(self, name: str, findings: Findings) -> None:
        self.left_out += findings.left_out
        self.internal += findings.internal
        self.labelled += findings.labelled
        self.warnings += (f"{name}: {warning}" for warning in findings.warnings)
        if findings.markup:
            self.markup[name] = findings.markup

    def remarks(self) -> list[str]:
        """What the lead is told of all that was left out or made internal."""
        lines = [f"Left out: {number:,} {reason}" for reason, number in self.left_out.items()]
        for heading, counts in (
            ("Internal, since a field does not say that they are public", self.internal),
            (_LABELLED, self.labelled),
            ("Sentences left out, since they hold a template or code", self.markup),
        ):
            entries = [f"{name} ({number:,})" for name, number in counts.most_common()]
            lines += listing(f"{heading}: {counts.total():,}", entries)
        return lines + self.warnings


def listing(heading: str, entries: Sequence[str]) -> list[str]:
    """The lines of a heading and its first entries. There are none without an entry."""
    more = len(entries) - MOST_NAMED
    lines = [heading, *(f"  {entry}" for entry in entries[:MOST_NAMED])] if entries else []
    return lines + [f"  and {more:,} more"] * (more > 0)


def without_erased(
    db: Database, articles: Iterable[Article], changes: ArticleChanges
) -> list[Article]:
    """Leave out those that `forget` would have erased, wherever they come from now."""
    erased, kept = ErasureFilter(db).erased_everywhere, []
    for article in articles:
        if article.sections and article.mentions(erased):
            changes.left_out["articles that hold a text which was erased with `forget`"] += 1
        else:
            kept.append(article)
    return kept


def add_files(
    home: Home,
    paths: Sequence[Path],
    *,
    internal: bool | None = None,
    base_url: str = "",
    prune: bool = False,
    encoding: str | None = None,
    report: Report = silent,
) -> ArticleChanges:
    """Store the articles in files, folders and archives. `internal=None` keeps earlier marks."""
    if base_url and not web_address(base_url):
        raise UserError(f"{base_url!r} is no web address: start it with https://.")
    check_encoding(encoding)
    changes = ArticleChanges()
    reader = _FileReader(changes, base_url, encoding, report)
    files = {file.source: file for path in paths for file in reader.read(path)}
    with closing(connect(home)) as db, writing(db):
        stored = own_articles(db)
        incoming = without_erased(
            db, (a for file in files.values() for a in file.articles), changes
        )
        roots = [source_of(path) for path in paths]
        left = merge(stored, incoming, changes, internal)
        if internal is None:
            changes.added = _still_internal(changes.added, stored, left, roots)
        for old in left:
            if (file := files.get(old.source)) and not file.named:
                changes.removed.append(old)
            elif is_within(old.source, roots) and not is_within(old.source, reader.failed):
                (changes.removed if prune else changes.missing).append(old)
        exchange_articles(db, changes.removed, changes.updated + changes.added)
    return changes


def _still_internal(
    added: Sequence[Article], stored: Sequence[Article], left: Sequence[Article], roots: list[str]
) -> list[Article]:
    """Mark new articles as internal where leaving them public would be a slip.

    That is so if all others in their folder or table are internal, or if their text was internal
    under another name.
    """
    marks = defaultdict[PurePosixPath, set[bool]](set)
    for article in stored:
        for place in _places_around(article):
            marks[place].add(article.internal)
    private = {_wording(article) for article in stored if article.internal}
    gone = [
        _wording(old)
        for old in left
        if old.internal and (is_within(old.source, roots) or not Path(old.source).exists())
    ]

    def is_internal(new: Article) -> bool:
        known = (p for p in _places_around(new) if p in marks and is_within(str(p), roots))
        if (nearest := next(known, None)) and marks[nearest] == {True}:
            return True
        text = _wording(new)
        return text in private or bool(
            process.extractOne(text, gone, scorer=fuzz.ratio, score_cutoff=REVISION)
        )

    return [replace(new, internal=True) if is_internal(new) else new for new in added]


def _places_around(article: Article) -> list[PurePosixPath]:
    """The path of an article's file, and then that of each folder above it."""
    source = PurePosixPath(article.source)
    return [source, *source.parents]


def _wording(article: Article) -> str:
    """The text by which a renamed article is recognised.

    A title may be only the file's name, so it is included only if the text is as short as "No.".
    """
    text = article.text[:RENAMED_CHARS]
    return text if len(text) > SHORT_CHARS else f"{article.title} {text}"


def merge(
    stored: Sequence[Article],
    incoming: Sequence[Article],
    changes: ArticleChanges,
    internal: bool | None = None,
) -> list[Article]:
    """Sort incoming articles into new and changed ones, and return the stored ones left over.

    One that comes with no text, such as a draft, withdraws the stored one.
    """
    left = {article.id: article for article in stored}
    taken, by_place = set(left), defaultdict[tuple[str, str], list[str]](list)
    for article_id in sorted(left, reverse=True):
        by_place[_place(left[article_id])].append(article_id)
    # Articles are first paired with the stored ones from the same file and record, and only then by
    # their ids.
    earlier = [left.pop(ids.pop()) if (ids := by_place[_place(a)]) else None for a in incoming]
    for new, old in zip(incoming, earlier, strict=True):
        if old is None and new.id in left and _is_revision(new, left[new.id]):
            old = left.pop(new.id)
        if not new.sections:
            changes.removed += [old] if old else []
            continue
        marked = bool(old and old.internal) if internal is None else internal
        new = replace(new, internal=new.internal or marked)
        if old is None:
            free = next(name for name in _ids(new.id) if name not in taken)
            taken.add(free)
            changes.added.append(replace(new, id=free))
            continue
        new = replace(new, id=old.id, url=new.url or old.url)
        if replace(new, figures_time=old.figures_time) == old:
            changes.unchanged += 1
        else:
            changes.updated.append(new)
    return list(left.values())


def _place(article: Article) -> tuple[str, str]:
    """The file that an article came from, and which of the file's records it is."""
    is_page = PurePosixPath(article.source.removesuffix(".gz")).suffix.lower() in PAGES
    is_page = is_page and not web_address(article.source)
    return article.source, "" if is_page else article.id.partition("~")[0]


def _ids(wanted: str) -> Iterator[str]:
    yield wanted
    yield from (f"{wanted}~{number}" for number in count(2))


def _is_revision(new: Article, old: Article) -> bool:
    """Whether one from another file is the same article. Two exports may both count from 1."""
    if new.url and old.url:
        return new.url == old.url
    same_title = bool(new.title) and folded(new.title) == folded(old.title)
    texts = new.text[:COMPARED_CHARS], old.text[:COMPARED_CHARS]
    return same_title or fuzz.ratio(*texts) >= REVISION


def source_of(path: Path) -> str:
    return printable(Path(os.path.normpath(path.absolute())).as_posix())


def is_within(source: str, roots: Iterable[str]) -> bool:
    return any(f"{source}/".startswith(f"{root}/") for root in roots)


class _FileReader:
    def __init__(
        self, changes: ArticleChanges, base_url: str, encoding: str | None, report: Report
    ) -> None:
        self._changes, self._base_url, self._encoding = changes, base_url, encoding
        self._report = report
        self.failed: list[str] = []  # sources that could not be read

    def read(self, root: Path) -> Iterator[ArticleFile]:
        if not root.exists() and _HOST.fullmatch(root.parts[0]):
            problem = f"{root} is no file or folder. If it is a site, start it with https://."
            self._fail(source_of(root), problem)
            return
        paths = files_in(root, pdfs=True) if root.is_dir() else [root]
        if not paths:
            self._fail(source_of(root), f"{root} holds no files with articles: check the path.")
        for done, path in enumerate(paths):
            self._report("Reading articles", done, len(paths))
            try:
                with opened(path, self._encoding, pdfs=True) as file:
                    found = [self._file(root, path, file.name, one) for one in file.documents()]
            except UserError as error:
                self._fail(source_of(path), str(error))
            except OSError as error:
                self._fail(source_of(path), f"{source_of(path)} was not read: {error}.")
            else:
                yield from filter(None, found)

    def _file(self, root: Path, path: Path, name: str, document: Document) -> ArticleFile | None:
        member = document.name.removeprefix(name)  # its path in an archive
        source, kind = source_of(path) + member, file_type(document)
        if kind not in PAGES | COLLECTIONS and (member or path != root):
            self._changes.left_out[f"files of another kind ({kind or 'no ending'})"] += 1
            return None
        place = member[1:] or path.relative_to(root if path != root else path.parent).as_posix()
        page = printable(place).removesuffix(".gz")
        url = self._base_url and f"{self._base_url.rstrip('/')}/{quote(published_path(page))}"
        try:
            articles = read_articles(document, findings := Findings(), url)
        except UserError as error:
            self._fail(source, str(error))
            return None
        self._changes.note(document.name, findings)
        named = all(article.id for article in articles)
        name = page if kind in PAGES else ""
        articles = [replace(a, id=a.id or name or _slug(a), source=source) for a in articles]
        return ArticleFile(source, articles, named)

    def _fail(self, source: str, problem: str) -> None:
        self.failed.append(source)
        self._changes.problems.append(problem)


def _slug(article: Article) -> str:
    words = "".join(c if c.isalnum() else " " for c in (article.title or article.text)[:200])
    return "-".join(words.casefold().split())[:60] or "article"


def remove_articles(home: Home, names: Sequence[str] | None) -> list[Article]:
    """Remove those with one of these ids or titles, or from these paths or sites; None for all."""
    with closing(connect(home)) as db, writing(db):
        stored = all_articles(db)
        chosen = [a for name in names for a in _named(stored, name)] if names else stored
        own = [article for article in dict.fromkeys(chosen) if article.origin != "pack"]
        if chosen and not own:
            raise UserError("That came with the pack: ask your team lead to remove it.")
        exchange_articles(db, own, ())
    return own


def _named(stored: Sequence[Article], name: str) -> list[Article]:
    found = [article for article in stored if article.id == name]
    if not found and web_address(name):
        found = [article for article in stored if is_within(article.url, [name.rstrip("/")])]
    if not found and name.strip():
        found = [
            article for article in stored if is_within(article.source, [source_of(Path(name))])
        ]
        found = found or [article for article in stored if folded(article.title) == folded(name)]
    if not found:
        raise UserError(
            f"No article has the id, title or path {name!r}: `eed-assist articles` lists them."
        )
    return found
