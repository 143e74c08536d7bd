"""A helpdesk's state, and a web server on loopback that serves it with faults on request."""

import json
import re
import threading
from collections import deque
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

SECRET = "s3cret-token-0f9a"
ME, COLLEAGUE, CUSTOMER = 7, 8, 900
PEOPLE = {
    ME: ("Robin Ash", "robin@shop.example"),
    COLLEAGUE: ("Sam Birch", "sam@shop.example"),
    CUSTOMER: ("Noemi Varga", "noemi@mail.example"),
}
HOUR = 3600


def iso(seconds):
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def unix(text):
    return datetime.fromisoformat(text).timestamp()


@dataclass
class Said:
    id: int
    author: int
    text: str  # as the customer sees it
    time: int
    note: bool = False
    files: tuple = ()
    markup: str = ""  # as it was posted
    failed: bool = False


@dataclass
class Talk:
    id: int
    created: int
    updated: int
    assignee: int = 0
    open: bool = False
    deleted: bool = False
    said: list = field(default_factory=list)
    extra: dict = field(default_factory=dict)  # fields that override the record's own


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    headers: object
    raw: bytes

    @property
    def body(self):
        is_json = "json" in self.headers.get("content-type", "")
        return json.loads(self.raw) if is_json else dict(parse_qsl(self.raw.decode()))


class Answer(NamedTuple):
    status: int
    body: object = None
    headers: tuple = ()


def route(method, pattern):
    def mark(function):
        function.route = method, re.compile(pattern)
        return function

    return mark


class FakeServer:
    """`faults` holds a function for each of the next requests, or None to leave one alone.

    It is given the work to do, and returns the answer; None drops the connection.
    """

    def __init__(self, tls=None):
        self.now = 1_760_000_000
        self.log, self.faults, self.write_faults = [], deque(), deque()
        self.lock = threading.RLock()
        self._routes = [
            f for f in (getattr(type(self), n) for n in dir(type(self))) if hasattr(f, "route")
        ]
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake, self._server.handle_error = self, lambda *_: None
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def admits(self, request):
        return True

    def is_write(self, request):
        return request.method != "GET" and not re.search("search|token", request.path)

    def respond(self, request):
        def work():
            with self.lock:
                answer = self._dispatch(request)
                self.log.append((request, answer))
                return answer

        faults = self.write_faults if self.is_write(request) and self.write_faults else self.faults
        fault = faults.popleft() if faults else None
        return fault(work) if fault else work()

    def _dispatch(self, request):
        if not self.admits(request):
            return Answer(
                401, {"error": f"Bad credential {request.headers.get('api-access-token')}"}
            )
        for function in self._routes:
            method, pattern = function.route
            if method == request.method and (found := pattern.fullmatch(request.path)):
                try:
                    answer = function(self, request, *found.groups())
                except Gone:
                    break
                return answer if isinstance(answer, Answer) else Answer(200, answer)
        return Answer(404, {"error": "Not found"})


class Gone(Exception):
    pass


class FakeHelpdesk(FakeServer):
    kind = ""
    options = ()

    def __init__(self, tls=None):
        super().__init__(tls)
        self.talks, self.canned, self.pages = {}, {}, {}
        self.secret, self._ids = SECRET, count(100_001)

    def add(self, *texts, **fields):
        """A conversation whose messages alternate, the customer's first."""
        with self.lock:
            number = len(self.talks) + 1
            talk = self.talks[number] = Talk(number, self.now + 1, self.now, **fields)
            for place, text in enumerate(texts):
                self.say(talk, COLLEAGUE if place % 2 else CUSTOMER, text)
            return talk

    def say(self, talk, author, text, **more):
        with self.lock:
            self.touch(talk)
            talk.said.append(Said(next(self._ids), author, text, talk.updated, **more))
            return talk.said[-1]

    def touch(self, talk):
        talk.updated = self.now + 1
        self.now += 10

    def delete(self, talk):
        talk.deleted = True
        self.touch(talk)

    def talk(self, number):
        talk = self.talks.get(int(number))
        if not talk or talk.deleted:
            raise Gone
        return talk

    def present(self):
        return [talk for talk in self.talks.values() if not talk.deleted]

    def mine(self):
        return [talk for talk in self.present() if talk.open and talk.assignee == ME]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1
    disable_nagle_algorithm = True

    def do_GET(self):
        fake, url = self.server.fake, urlsplit(self.path)
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        query = dict(parse_qsl(url.query))
        answer = fake.respond(Request(self.command, url.path, query, self.headers, raw))
        if answer is None:
            self.close_connection = True
            return
        data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response_only(answer.status)
        usual = {"Date": formatdate(fake.now, usegmt=True), "Content-Type": "application/json"}
        for name, value in (usual | dict(answer.headers) | {"Content-Length": len(data)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_PUT = do_GET
