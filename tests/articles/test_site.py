"""Reading published sites, which real generators build and a server on loopback serves."""

import gzip
import os
import subprocess
import sys
import threading
from contextlib import closing
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from eed_assist.connectors.site import client, crawl
from eed_assist.errors import UserError
from eed_assist.store.articles import current_articles
from eed_assist.store.database import connect
from tests.team.support import command


@pytest.fixture
def site(tmp_path):
    """Serves `folder`, but for the paths in `answers`, which have a status and headers."""
    site = SimpleNamespace(folder=tmp_path / "site", log=[], answers={}, validators=True)
    site.folder.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=site.folder)

        def do_GET(self):
            if not (answer := site.answers.get(self.path, site.answers.get("*"))):
                return super().do_GET()
            self.send_response(answer[0])
            for header in answer[1:]:
                self.send_header(*header)
            self.end_headers()

        def send_header(self, name, value):
            if site.validators or name != "Last-Modified":
                super().send_header(name, value)

        def log_request(self, code, size=None):
            site.log.append((self.path, int(code)))

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site.server:
        site.url = f"http://127.0.0.1:{site.server.server_port}"
        threading.Thread(target=site.server.serve_forever, args=[0.01]).start()
        yield site
        site.server.shutdown()


def write(folder, files):
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        changed = path.stat().st_mtime + 5 if path.exists() else None
        path.write_text(text, encoding="utf-8")
        if changed:  # Last-Modified counts whole seconds
            os.utime(path, (changed, changed))


def page(text, *links):
    menu = "".join(f'<a href="{link}">Go</a>' for link in links)
    return f"<nav>{menu}</nav><main><h1>Help</h1><p>{text}</p></main>"


def sitemap(site, *paths, entry="url", changed=""):
    entries = (
        f"<{entry}><loc>{site.url}{p}</loc><lastmod>{changed}</lastmod></{entry}>" for p in paths
    )
    return (
        f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(entries)}</urlset>'
    )


def add(home, site, *options, path="/help"):
    site.log.clear()
    return command(home, "articles", "add", site.url + path, *options)


def stored(home, site):
    with closing(connect(home)) as db:
        return {one.url.removeprefix(site.url): one for one in current_articles(db)}


def fetched(site):
    return [path for path, status in site.log if status == 200 and path.endswith(("/", ".html"))]


@pytest.fixture
def shop(site, home):
    pages = {"help/index.html": page("Welcome.", "a.html#top", "b.html?utm_source=x", "index.html")}
    write(site.folder, pages | {"help/a.html": page("It is $4."), "help/b.html": page("We ship.")})
    assert "Added: 3" in add(home, site)[1]
    return site


MKDOCS = {
    "docs/index.md": "# Help\n\n- [Returns](returns.md)\n- [Fees](fees.md)",
    "docs/returns.md": "# Returns\n\nTo return it:\n\n1. Print the label.\n2. Post it.\n\n"
    "!!! note\n    It is free.",
    "docs/fees.md": "# Fees\n\nFitting costs $149[^1] in all.\n\nPlan | Price\n-|-\nBasic | $5\n\n"
    "[^1]: In town.",
}
SPHINX = {
    "conf.py": "project = 'Shop'",
    "index.rst": "Help\n====\n\n.. toctree::\n\n   returns\n   fees",
    "returns.rst": "Returns\n=======\n\nTo return it:\n\n#. Print the label.\n#. Post it.\n\n"
    ".. note:: It is free.",
    "fees.rst": "Fees\n====\n\nFitting costs $149\\ [#]_ in all.\n\n"
    "===== =====\nPlan  Price\n===== =====\nBasic $5\n===== =====\n\n.. [#] In town.",
}


@pytest.mark.parametrize("generator", ["mkdocs", "sphinx"])
def test_a_generated_site_gives_its_articles_and_nothing_else(home, site, tmp_path, generator):
    source, built = tmp_path / "source", site.folder / "help"
    if generator == "mkdocs":  # it writes a sitemap, and Sphinx does not
        settings = f"site_name: Shop\nsite_url: {site.url}/help\n"
        write(
            source,
            MKDOCS | {"mkdocs.yml": settings + "markdown_extensions: [admonition, footnotes]"},
        )
        arguments = "build", "-d", built
    else:
        write(source, SPHINX)
        arguments = ".", built
    subprocess.run([sys.executable, "-m", generator, *arguments], cwd=source, check=True)
    assert add(home, site)[0] == 0
    assert {one.title: one.text for one in stored(home, site).values()} == {
        "Returns": "To return it:\n\n1. Print the label.\n2. Post it.\n\nNote: It is free.",
        "Fees": "Fitting costs $149 (In town.) in all.\n\n- Basic – Price: $5",
    }
    assert "Unchanged: 2" in add(home, site)[1]
    assert not fetched(site)


def test_it_stays_below_the_address_and_within_robots_txt(home, site):
    other_host = site.url.replace("127.0.0.1", "localhost") + "/help/a.html"
    links = "/helpers.html", "../shop.html", "%2e%2e/shop.html", other_host, "out", "x-staff.html"
    pages = dict.fromkeys(
        ["helpers.html", "shop.html", "help/a.html", "help/x-staff.html"], page("No.")
    )
    write(site.folder, pages | {"help/index.html": page("Welcome.", *links, "a.zip", "http://[")})
    write(site.folder, {"robots.txt": "User-agent: *\nDisallow: /help/*-staff"})
    site.answers["/help/out"] = 302, ("Location", other_host)
    assert "1 pages that robots.txt forbids" in add(home, site)[1]
    assert fetched(site) == list(stored(home, site)) == ["/help/"]


def test_only_what_changed_is_fetched_again(home, shop):
    write(shop.folder, {"help/a.html": page("It is $5.", "c.html"), "help/c.html": page("New.")})
    (shop.folder / "help/b.html").unlink()
    said = add(home, shop)[1]
    assert all(part in said for part in ("Added: 1", "Updated: 1", "Removed: 1", "Unchanged: 1"))
    assert fetched(shop) == ["/help/a.html", "/help/c.html"]
    assert stored(home, shop)["/help/a.html"].text == "It is $5."


def test_sitemaps_are_followed_and_their_times_serve_where_the_server_gives_none(home, site):
    site.validators = False
    listed = sitemap(
        site, "/help/a.html", "/help/b.html", "/shop.html", changed="2026-01-05T10:00Z"
    )
    (site.folder / "pages.xml.gz").write_bytes(gzip.compress(listed.encode()))
    write(site.folder, {f"help/{name}.html": page(f"About {name}.", "c.html") for name in "abc"})
    index = sitemap(site, "/pages.xml.gz", "/all.xml", entry="sitemap")
    write(site.folder, {"all.xml": index, "robots.txt": f"Sitemap: {site.url}/all.xml"})
    add(home, site)
    assert fetched(site) == ["/help/a.html", "/help/b.html"]
    assert "Unchanged: 2" in add(home, site)[1] and not fetched(site)


@pytest.mark.parametrize("options", [(), ("--prune",)])
@pytest.mark.parametrize("fault", [503, 404, 403, 200, "closed"])
def test_a_site_that_is_down_removes_nothing(home, shop, fault, options):
    before = stored(home, shop)
    shop.answers["*"] = [fault]
    if fault == "closed":
        shop.server.shutdown()
        shop.server.server_close()
    assert "nothing was changed" in add(home, shop, *options)[0]
    assert stored(home, shop) == before


def test_a_maintenance_page_replaces_nothing(home, shop):
    before = stored(home, shop)
    write(shop.folder, {f"help/{name}.html": page("Back soon.") for name in ("index", "a", "b")})
    assert "may be down" in add(home, shop)[0]
    assert stored(home, shop) == before


def test_a_page_that_fails_or_is_too_large_stays_as_it_was(home, shop):
    shop.answers["/help/a.html"] = [500]
    write(shop.folder, {"help/b.html": page("x" * client.MAX_PAGE_BYTES)})
    status, said = add(home, shop, "--prune")
    assert "a.html was not read: the site answered with error 500" in status
    assert "larger than 5 MB" in status and "Unchanged: 3" in said


def test_a_page_that_nothing_links_to_stays_until_pruned(home, shop):
    write(shop.folder, {"help/index.html": page("Welcome.", "a.html")})
    assert "Unchanged: 3" in add(home, shop)[1]
    assert "Removed: 1" in add(home, shop, "--prune")[1]


def test_the_limit_on_pages_is_named(home, shop, monkeypatch):
    monkeypatch.setattr(crawl, "MAX_PAGES", 3)
    assert "1 pages of" in add(home, shop, "--prune")[0]
    assert len(stored(home, shop)) == 3


def test_it_waits_as_long_as_the_site_asks(home, shop, monkeypatch):
    waits = []
    monkeypatch.setattr(client, "time", SimpleNamespace(sleep=waits.append, monotonic=lambda: 0))
    write(shop.folder, {"robots.txt": "User-agent: eed-assist\nCrawl-delay: 2"})
    shop.answers["/help/b.html"] = 429, ("Retry-After", "7")
    assert "error 429" in add(home, shop)[0]
    assert set(waits) == {0, 2, 9}


def test_an_internal_site_stays_internal_and_a_removed_one_is_read_anew(home, shop):
    add(home, shop, "--internal")
    write(shop.folder, {"help/a.html": page("It is $5.", "c.html"), "help/c.html": page("New.")})
    add(home, shop)
    assert [one.internal for one in stored(home, shop).values()] == [True] * 4
    assert "Removed: 4" in command(home, "articles", "remove", f"{shop.url}/help")[1]
    assert "Added: 4" in add(home, shop)[1]


def test_what_was_erased_does_not_come_back(home, shop):
    story = {"help/quarrington.html": page("Zenobia Quarrington loves it.")}
    write(shop.folder, story | {"help/a.html": page("It is $4.", "quarrington.html")})
    add(home, shop)
    command(home, "forget", "--matching", "quarrington", "--yes")
    assert "Unchanged: 3" in add(home, shop)[1]
    files = [path for path in home.path.rglob("*") if path.is_file()]
    assert not [path for path in files if b"uarrington" in path.read_bytes()]


def test_a_wrong_address_is_explained(home, site):
    site.answers["/help"] = 301, ("Location", "/support/")
    assert f"leads to {site.url}/support/" in add(home, site)[0]
    assert "login" in command(home, "articles", "add", site.url.replace("//", "//me:pw@"))[0]


def test_the_pages_in_a_site_s_frames_are_read(home, site):
    frames = '<frameset><frame src="menu.html"><frame src="/shop.html"></frameset>'
    files = {"index.html": frames, "menu.html": '<a href="a.html">A</a>', "a.html": page("Yes.")}
    write(site.folder / "help", files)
    add(home, site)
    assert stored(home, site)["/help/a.html"].text == "Yes."
    assert "/shop.html" not in dict(site.log)


def test_a_page_with_an_unknown_character_set_is_read(site, home, monkeypatch):
    write(site.folder, {"index.html": page("Das Rücksenden kostet Sie nichts.")})
    monkeypatch.setitem(
        SimpleHTTPRequestHandler.extensions_map, ".html", "text/html; charset=utf8mb4"
    )
    command(home, "articles", "add", site.url)
    with closing(connect(home)) as db:
        assert [one.text for one in current_articles(db)] == ["Das Rücksenden kostet Sie nichts."]


def test_a_proxy_that_cannot_be_used_is_explained(site, monkeypatch):
    """The client is only made, and asks for nothing."""
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("all_proxy", site.url.replace("http", "socks5"))
    monkeypatch.setattr(client, "is_loopback", lambda host: False)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(UserError, match="socksio"):
        client.SiteClient(site.url)
