"""A Word file as HTML. Mammoth converts it, but keeps hidden text and loses the steps' numbers."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from typing import IO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers.expat import ExpatError

import mammoth

_STYLES = "\n".join(
    [
        "p[style-name='Title'] => h1:fresh",
        *(f"p[style-name='Heading {level}'] => h{level + 1}:fresh" for level in range(1, 6)),
        "p[style-name^='toc '] => !",
        "p[style-name='HTML Preformatted'] => pre:separator('\\n')",
        "p[style-name='Source Code'] => pre:fresh",
    ]
)
_BODY = "word/document.xml"
_TEXT_PARTS = _BODY, "word/footnotes.xml", "word/endnotes.xml"
_HEADER_PART = re.compile(r"word/(?:header|footer)\d*\.xml")
# A step's number passes through mammoth as text, between two of this noncharacter.
_MARK = "\ufdd5"
_NUMBERED_ITEM = re.compile(rf"<li>{_MARK}(\d+){_MARK}")
_DAMAGE = zipfile.BadZipFile, zlib.error, ExpatError, ElementTree.ParseError, OSError, LookupError


def word_html(file: IO[bytes]) -> str:
    try:
        converted = mammoth.convert_to_html(
            _prepared(file),
            style_map=_STYLES,
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda image: {}),
        )
    except _DAMAGE as error:
        raise ValueError("the Word file is damaged, or has a password") from error
    markup = _NUMBERED_ITEM.sub(r'<li value="\1">', converted.value)
    return re.sub(rf"{_MARK}\d+{_MARK}", "", markup)


def header_lines(file: IO[bytes]) -> list[str]:
    """The paragraphs of the pages' headers and footers, which are no part of the HTML."""
    with zipfile.ZipFile(io.BytesIO(file.read())) as source:
        names = filter(_HEADER_PART.fullmatch, source.namelist())
        parts = [ElementTree.fromstring(source.read(name)) for name in names]
    return [
        "".join(run.text or "|" for run in paragraph.iter() if run.tag.endswith(("}t", "}tab")))
        for part in parts
        for paragraph in part.findall(".//{*}p")
    ]


def _prepared(file: IO[bytes]) -> IO[bytes]:
    """A copy of the file without hidden text, and with the numbers of its lists written out."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(file.read())) as source, zipfile.ZipFile(copy, "w") as target:
        names = source.namelist()

        def part(name: str) -> Element:
            return ElementTree.fromstring(source.read(name) if name in names else "<none/>")

        styles = {_attribute(s, "styleId"): s for s in part("word/styles.xml").findall("{*}style")}
        for name in names:
            if name not in _TEXT_PARTS:
                target.writestr(name, source.read(name))
                continue
            _drop_hidden(text := part(name), styles)
            _write_numbers(text, styles, part("word/numbering.xml"))
            target.writestr(name, ElementTree.tostring(text))
    return copy


def _attribute(element: Element, name: str, default: str = "") -> str:
    return element.get(element.tag.partition("}")[0] + "}" + name, default)


def _value(path: str, *elements: Element) -> str | None:
    """The first value that one of the elements has at a path such as "rPr/vanish"."""
    found = (element.find("{*}" + path.replace("/", "/{*}")) for element in elements)
    return next((_attribute(one, "val", "1") for one in found if one is not None), None)


def _inherited(name: str | None, styles: dict[str, Element]) -> list[Element]:
    """A style, and those that it is based on."""
    chain: list[Element] = []
    while name in styles and styles[name] not in chain:
        chain.append(styles[name])
        name = _value("basedOn", chain[-1])
    return chain


def _drop_hidden(text: Element, styles: dict[str, Element]) -> None:
    for paragraph in text.findall(".//{*}p"):
        around = _inherited(_value("pPr/pStyle", paragraph), styles)
        for run in paragraph.findall(".//{*}r"):
            own = _inherited(_value("rPr/rStyle", run), styles)
            if _value("rPr/vanish", run, *own, *around) in ("1", "true", "on"):
                run[:] = run.findall("{*}fldChar")  # a field's start and end must stay paired


def _write_numbers(text: Element, styles: dict[str, Element], numbering: Element) -> None:
    """Write each list item's number into its text.

    Word numbers on through all lists that share a definition, unless a list sets its own start.
    """
    definitions = {_attribute(d, "abstractNumId"): d for d in numbering.findall("{*}abstractNum")}
    lists = {_attribute(one, "numId"): one for one in numbering.findall("{*}num")}
    counts, begun = defaultdict[str, dict[int, int]](dict), set[tuple[str, int]]()
    for paragraph in text.findall(".//{*}p"):
        sources = paragraph, *_inherited(_value("pPr/pStyle", paragraph), styles)
        name = _value("pPr/numPr/numId", *sources) or ""
        if name not in lists or paragraph.find(".//{*}t") is None:
            continue
        level = int(_value("pPr/numPr/ilvl", *sources) or 0)
        definition = _value("abstractNumId", lists[name]) or ""
        restart = _value("startOverride", *_at_level(lists[name], level))
        start = restart or _value("start", *_at_level(definitions.get(definition, text), level))
        last = None if restart and (name, level) not in begun else counts[definition].get(level)
        number = int(start or 1) if last is None else last + 1
        above = {higher: count for higher, count in counts[definition].items() if higher < level}
        counts[definition] = above | {level: number}
        begun.add((name, level))
        run = Element(paragraph.tag[:-1] + "r")
        ElementTree.SubElement(run, paragraph.tag[:-1] + "t").text = f"{_MARK}{number}{_MARK}"
        paragraph.insert(0, run)


def _at_level(parent: Element, level: int) -> list[Element]:
    return [child for child in parent if _attribute(child, "ilvl") == str(level)]
