"""The time and memory of `articles add URL`, and of adding the same site again unchanged.

    python benchmarks/crawling.py ARTICLES [--pages 200 2000]

MkDocs builds a site from the ARTICLES (JSON lines), shuffled into as many pages as are asked for,
and a server on loopback serves it. The command's figures include indexing, and embedding if the
sentence encoder is downloaded. "Without the index" is the reading and storing alone.
"""

import argparse
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from articles import records, write_articles
from timing import COMMAND, run

READ_ONLY = """
import sys
from eed_assist.articles.adding import ArticleChanges
from eed_assist.connectors.site.adding import add_site
from eed_assist.settings import Home
add_site(Home.locate(), sys.argv[1], ArticleChanges())
"""
statuses = Counter()


class Handler(SimpleHTTPRequestHandler):
    def log_request(self, code, size=None):
        statuses[int(code)] += 1

    def log_message(self, *arguments):
        pass


def build(folder, url, samples, pages):
    """The menu names only 50 pages, since MkDocs would put all 2,000 on every page."""
    (folder / "docs").mkdir()
    write_articles(folder / "articles.jsonl", samples, pages)
    for one in records(folder / "articles.jsonl"):
        text = one["text"].replace("\n", "\n\n")
        (folder / "docs" / f"{one['id']}.md").write_text(f"# {one['title']}\n\n{text}", "utf-8")
    menu = [f"{number}.md" for number in range(min(pages, 50))]
    (folder / "mkdocs.yml").write_text(
        f"site_name: Help\nsite_url: {url}\nplugins: []\nnav: {menu}"
    )
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "-q"], cwd=folder, check=True)


def measure(folder, samples, pages):
    handler = partial(Handler, directory=folder / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        build(folder, url := f"http://127.0.0.1:{server.server_port}/", samples, pages)
        add = *COMMAND, "articles", "add", url
        for name, command, home in (
            ("without the index", (sys.executable, "-c", READ_ONLY, url), "read"),
            ("first time", add, "home"),
            ("again, unchanged", add, "home"),
        ):
            statuses.clear()
            used = run(command, folder / home)
            print(f"{pages:,} pages, {name}: {used}; statuses {dict(statuses)}", flush=True)
        server.shutdown()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("samples", type=Path)
    parser.add_argument("--pages", type=int, nargs="+", default=[200, 2000])
    options = parser.parse_args()
    for pages in options.pages:
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), records(options.samples), pages)


if __name__ == "__main__":
    main()
