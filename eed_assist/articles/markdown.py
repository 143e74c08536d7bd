"""Markdown, with its front matter and its common dialects, as headings and paragraphs."""

import html
import re
import tomllib
from collections.abc import Sequence
from functools import cache
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.common.normalize_url import normalizeLink
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from eed_assist.articles.blocks import UNKNOWN, Block
from eed_assist.articles.html import html_blocks
from eed_assist.articles.templates import CODE, label, without_templates
from eed_assist.importers.markup import looks_like_html
from eed_assist.importers.vocabulary import word_lists

_YAML = re.compile(r"\A\s*---[ \t]*\n((?:(?:#.*)?\n)*[\w'\"][^\n:]*:(?s:.*?))\n---[ \t]*(?:\n|\Z)")
_TOML = re.compile(r"\A\s*\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*$", re.DOTALL | re.MULTILINE)
_SOURCE_ENDING = re.compile(
    r"(?:(?<![^/])(?:readme|_?index))?\.(?:md|mdx|markdown|txt)(?=$|#)", re.IGNORECASE
)
_CALLOUT = re.compile(r"\s*\{?\.?([\w-]*)\}?\s*\[?([^\]{]*)")
_CALLOUT_KINDS = word_lists("articles")["callouts"]
# Small extensions that markdown-it has no plug-in for, each with what takes its place.
_EXTENSIONS = [
    (re.compile(f"{CODE}|{pattern}", re.MULTILINE), replacement)
    for pattern, replacement in {
        r" ?\{(?::| ?[.#][a-zA-Z]| ?[\w-]+=)[^{}\n]*\}(?!\})": "",  # attribute lists
        r"^(?:\[\[?_?(?:TOC|toc)_?\]\]?|\*\[[^\]\n]+\]:.*)$": "",  # contents, abbreviations
        r"(?<![\w:/])(?::[a-z][a-z0-9_+-]+:)+(?![\w:`]) ?": "",  # the names of emoji and icons
        r'^(?P<indent> *)===\+? (?=")': r"\g<indent>!!! tab ",  # MkDocs' tabs
        r"(?<=> )\[!(?P<kind>\w+)\][+-]?": r"\g<kind>:",  # GitHub's alerts
        r"!\[\[[^\[\]\n]+\]\]": "",  # a wiki's pictures
        r"\[\[(?:[^\[\]|\n]+\|)?(?P<words>[^\[\]|\n]+)\]\]": r"\g<words>",  # a wiki's links
        r"(?<!\S)(?P<mark>==|\+\+)(?P<words>\w[^=\n]{0,200}?)(?P=mark)(?!\w)": r"\g<words>",
        r"(?<=[-*] )\[[ xX]\] ": "",  # the boxes of a task list
        # "Owner: Marit" above "Tags: Office" are two lines, not one wrapped sentence.
        r"^(?P<line>\w[\w ]{0,29}: .*\S)(?=\n\w[\w ]{0,29}: )": r"\g<line>  ",
    }.items()
]
_MDX_EXPRESSION = re.compile(CODE + r"|(?<![\\{=])\{[^{}]*\}", re.MULTILINE)


def front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The fields at the top of a Markdown file, and the rest of it."""
    try:
        if match := _TOML.match(text):
            fields = tomllib.loads(match[1])
        elif match := _YAML.match(text):
            fields = yaml.load(match[1].expandtabs(), yaml.BaseLoader)  # every value stays a string
        else:
            return {}, text
    except (yaml.YAMLError, tomllib.TOMLDecodeError) as error:
        raise ValueError("the fields at its top are not YAML or TOML") from error
    return fields if isinstance(fields, dict) else {}, text[match.end() :]


def published_path(path: str) -> str:
    """Where a site puts a source file: "a/b.md" at "a/b", and "a/README.md" at "a/"."""
    return _SOURCE_ENDING.sub("", path)


def markdown_blocks(
    text: str, url: str = "", *, breaks: bool = False, mdx: bool = False
) -> list[Block]:
    """With `breaks`, every line break is kept. In MDX, all that is in braces is JavaScript."""
    text = without_templates(text)
    for pattern, replacement in _EXTENSIONS:
        text = _replaced(pattern, replacement, text)
    if mdx:
        text = _replaced(_MDX_EXPRESSION, UNKNOWN, text)
    closed = set(re.findall(r"</([\w-]+)", text.lower()))
    return html_blocks(_parser(breaks, in_html=False).render(text, {"closed": closed}), url)


def _replaced(pattern: re.Pattern[str], replacement: str, text: str) -> str:
    return pattern.sub(lambda found: found["code"] or found.expand(replacement), text)


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        is_relative = ":" not in url and not url.startswith("//")
        return normalizeLink((published_path(url) or "./") if url and is_relative else url)


@cache
def _parser(breaks: bool, in_html: bool) -> MarkdownIt:
    parser = _Parser("commonmark", {"breaks": breaks}).enable(["table", "strikethrough"])
    parser.use(admon_plugin).use(deflist_plugin).use(footnote_plugin, inline=False)
    parser.use(container_plugin, "callout", validate=lambda *_: True, render=_callout)
    parser.add_render_rule("html_inline", _inline_tag)
    parser.add_render_rule("html_block", _html_block)
    parser.add_render_rule("fence", _fence)
    return parser.disable(["html_block", "code"]) if in_html else parser


def _callout(renderer: Any, tokens: Sequence[Token], place: int, options: Any, env: Any) -> str:
    """A callout between colons, as in Docusaurus and VitePress."""
    return _callout_start(tokens[place].info) if tokens[place].nesting > 0 else "</div>"


def _callout_start(info: str) -> str:
    kind, title = _CALLOUT.findall(info)[0]
    shown = title.strip() if info.lstrip("{. ").startswith((f"{kind} ", f"{kind}[")) else ""
    shown = shown or kind * (kind in _CALLOUT_KINDS)
    return f'<div class="{kind}">{label(shown) if shown else ""}'


def _fence(renderer: Any, tokens: Sequence[Token], place: int, options: Any, env: Any) -> str:
    """MyST writes callouts, and directives that only Sphinx can run, as blocks of code."""
    info, content = tokens[place].info.strip(), tokens[place].content
    kind = _CALLOUT.findall(info)[0][0]
    if info.startswith("{") and kind in _CALLOUT_KINDS:
        return f"{_callout_start(info)}{_parser(False, False).render(content, _inner(env))}</div>"
    is_directive = info.startswith(f"{{{kind}}}") and not kind.startswith("code")
    if is_directive or kind == "mermaid":
        return f"<p>{UNKNOWN}</p>"
    return f"<pre>{html.escape(content)}</pre>"


def _html_block(renderer: Any, tokens: Sequence[Token], place: int, options: Any, env: Any) -> str:
    """Most generators read Markdown straight under an HTML tag, though CommonMark does not."""
    content = tokens[place].content
    if re.search(r"<(?:pre|script|style)\b", content, re.IGNORECASE):
        return content
    return _parser(False, in_html=True).render(content, _inner(env))


def _inner(env: dict[str, Any]) -> dict[str, Any]:
    """What a part that is parsed by itself must know of the whole document."""
    return {name: env[name] for name in ("closed", "references") if name in env}


def _inline_tag(renderer: Any, tokens: Sequence[Token], place: int, options: Any, env: Any) -> str:
    """A bare tag that is never closed is a placeholder, as in "ssh <host>", and stays as text."""
    tag = tokens[place].content
    bare = re.fullmatch(r"<([\w-]+)[\w ]*>", tag.lower())
    is_placeholder = bare and bare[1] not in {*env["closed"], "wbr"} and not looks_like_html(tag)
    return html.escape(tag) if is_placeholder else tag
