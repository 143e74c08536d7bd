"""Where secrets are kept, and where they may go."""

import socket
import stat
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx2
import keyring
import pytest
from keyring.backend import KeyringBackend

from eed_assist import doctor
from eed_assist.cli import connecting
from eed_assist.connectors import linking
from eed_assist.connectors.addresses import web_origin
from eed_assist.connectors.credentials import Credential, Vault
from eed_assist.connectors.mailbox.login import MailLogin
from eed_assist.connectors.registry import live_connectors
from eed_assist.connectors.vendors import zendesk
from eed_assist.errors import UserError
from eed_assist.store.connections import Connection, connections
from tests.connectors import fakes
from tests.connectors.server import SECRET, Answer, FakeServer, route
from tests.connectors.support import command, everything_on_disk, link, pulled


@pytest.fixture
def chatwoot(opened):
    return opened(fakes.Chatwoot())


@pytest.fixture
def no_network(monkeypatch):
    """A look-up or a connection fails the test before it is made."""
    for name in ("getaddrinfo", "gethostbyname", "create_connection", "socket"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("it used the network"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("chatwoot http://desk.invalid", "not encrypted"),
        ("chatwoot http://127.0.0.1.desk.invalid", "not encrypted"),
        ("chatwoot http://localhost@desk.invalid", "Leave the login out"),
        ("chatwoot ftp://desk.invalid", "no address"),
        ("chatwoot https://desk.invalid:port", "no address"),
        ("chatwoot https://[oops", "no address"),
        ("chatwoot https://desk.invalid --smtp smtps://desk.invalid", "--smtp means nothing"),
        ("mailbox imap://desk.invalid --user a@b.c", "not encrypted"),
        ("mailbox imaps://desk.invalid --user a@b.c --smtp smtp://desk.invalid", "not encrypted"),
        ("mailbox imaps://desk.invalid", "--user"),
        ("mailbox x.invalid --user a --client-id c --authority http://x.invalid", "not encrypted"),
        ("helpscout desk.invalid --client-id c --docs http://desk.invalid", "not encrypted"),
        ("zendesk https://desk.invalid", "--client-id"),
        ("zammad https://desk.invalid", "choose one of"),
        ("chatwoot", "Give the address"),
    ],
)
def test_a_bad_request_is_refused_before_any_look_up(home, no_network, arguments, cause):
    with pytest.raises(UserError, match=cause):
        command("connect", *arguments.split())
    assert connections(home) == []


def test_without_a_connection_nothing_uses_the_network(home, no_network):
    assert live_connectors(home) == []
    assert "No helpdesk is connected" in command("connect")
    with pytest.raises(UserError, match="No helpdesk is connected"):
        command("sync")


@pytest.mark.parametrize(
    ("kind", "given", "url", "account"),
    [
        ("chatwoot", "Desk.invalid/app/accounts/42/dashboard", "https://desk.invalid", "42"),
        ("intercom", "https://app.eu.intercom.com/a/inbox/x", "https://api.eu.intercom.io", ""),
    ],
)
def test_an_address_from_the_browser_will_do(no_network, kind, given, url, account):
    found = linking.prepared(Connection(kind, given))
    assert (found.url, found.account) == (url, account)


def test_connections_are_listed_checked_and_removed(home, chatwoot):
    assert "which only you can read" in link(chatwoot)
    (file,) = (home.path / "secrets").iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert f"{chatwoot.url}  Robin Ash" in command("connect")
    assert [finding.state for finding in doctor._helpdesks(home)] == ["ok"]
    chatwoot.secret = "another"
    assert [finding.state for finding in doctor._helpdesks(home)] == ["fault"]
    command("disconnect", "chatwoot")
    assert connections(home) == []
    assert SECRET.encode() not in everything_on_disk(home)


@pytest.mark.parametrize("length", [1, 200])
def test_a_keyring_takes_the_secret_in_place_of_a_file(home, chatwoot, monkeypatch, length):
    class Memory(KeyringBackend):
        priority, held = 1, {}

        def set_password(self, service, name, password):
            if len(password.encode("utf-16-le")) > 2560:  # as on Windows
                raise OSError("The stub received bad data")
            self.held[name] = password

        def get_password(self, service, name):
            return self.held.get(name)

        def delete_password(self, service, name):
            del self.held[name]

    monkeypatch.setattr(keyring.core, "_keyring_backend", Memory())
    for chatwoot.secret in (SECRET * 300, SECRET * length):
        link(chatwoot, secret=chatwoot.secret)
    pulled(home)
    assert SECRET.encode() not in everything_on_disk(home)
    command("disconnect", "chatwoot")
    assert Memory.held == {}


def test_a_socks_proxy_without_its_package_is_explained(opened, server_tls, monkeypatch):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("all_proxy", opened(FakeServer()).url.replace("http", "socks5"))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(UserError, match="socksio"):
        link(opened(fakes.Chatwoot(server_tls)))


def test_mistakes_are_named_and_store_nothing(home, chatwoot):
    with pytest.raises(UserError, match="copy it again"):
        link(chatwoot, secret="two\nlines")
    with pytest.raises(UserError, match=r"Profile settings.*EED_ASSIST_SECRET"):
        link(chatwoot, secret="")
    for body, cause in ((b"<html>", "with a page"), ({"other": 1}, "does not answer as Chatwoot")):
        chatwoot.faults.append(lambda work, body=body: Answer(200, body))
        with pytest.raises(UserError, match=cause):
            link(chatwoot)
    chatwoot.accounts = [{"id": 1, "name": "Shop"}, {"id": 2, "name": "Outlet"}]
    with pytest.raises(UserError, match=r"--account: 1 \(Shop\), 2 \(Outlet\)"):
        link(chatwoot)
    assert connections(home) == [] and not (home.path / "secrets").exists()
    assert "/2 as Robin" in link(chatwoot, "--account", "2")


def test_a_certificate_must_be_trusted(opened, server_tls, trust):
    fake = opened(fakes.Chatwoot(server_tls))
    with pytest.raises(UserError, match="not trusted"):
        link(fake)
    assert fake.log == []
    trust()
    assert "Connected" in link(fake)


def test_the_secret_follows_no_redirect_link_or_proxy_to_another_server(home, opened, monkeypatch):
    fake, other = opened(fakes.Zendesk()), opened(FakeServer())
    for name in ("http_proxy", "HTTP_PROXY"):
        monkeypatch.setenv(name, other.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "")
    fake.faults.append(lambda work: Answer(302, headers=[("Location", "/api/v2/users/me")]))
    link(fake)
    fake.faults.append(lambda work: Answer(307, headers=[("Location", f"{other.url}/me")]))
    with pytest.raises(UserError, match="secret is not sent"):
        pulled(home)
    fake.add(*["Hello"] * 11)
    fake.url = other.url  # which its links to the next page now name
    with pytest.raises(UserError, match="secret is not sent"):
        pulled(home)
    assert other.log == []


@pytest.fixture
def signed_in(opened, monkeypatch):
    """Zendesk, connected through OAuth by a stand-in for the browser."""

    def browse(url):
        with httpx2.Client(trust_env=False) as browser:
            back = browser.get(url, headers={"authorization": ""}).headers["location"]
            back = back.replace("localhost", "127.0.0.1")
            forged = browser.get(back.replace("state=", "state=x").replace("the-code", "forged"))
            assert (forged.status_code, browser.get(back).status_code) == (404, 200)

    fake = opened(fakes.Zendesk())
    monkeypatch.setattr(zendesk, "REDIRECT_PORT", 0)
    monkeypatch.setattr(
        connecting, "_show_page", lambda url, _: threading.Thread(target=browse, args=[url]).start()
    )
    assert "as Robin Ash" in command("connect", "zendesk", fake.url, "--client-id", "app")
    return fake


def test_an_expired_token_is_renewed_once_for_all_windows(home, signed_in, opened):
    windows = [opened(live_connectors(home)[0]) for _ in range(4)]
    assert [each.open_tickets() for each in windows] == [{}] * 4
    signed_in.access = "expired"
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda each: each.open_tickets(), windows)) == [{}] * 4
    assert signed_in.grants == 2
    assert b"refresh-" not in everything_on_disk(home, but="secrets")
    signed_in.access = signed_in.refresh = "revoked"
    with pytest.raises(UserError, match=r"invalid_grant\): connect again"):
        pulled(home)


def test_microsofts_device_flow_ends_in_an_xoauth2_login(home):
    class Entra(FakeServer):
        @route("POST", "/devicecode")
        def code(self, request):
            page = {"verification_uri": f"{self.url}/page", "interval": 0}
            return page | {"user_code": "ABCD", "device_code": "device"}

        @route("POST", "/token")
        def token(self, request):
            if len(self.log) == 1:
                return Answer(400, {"error": "authorization_pending"})
            is_renewal = request.body.get("refresh_token") == "refresh"
            token = {"access_token": "second" if is_renewal else "first"}
            return token | {"refresh_token": "refresh", "expires_in": 3600 if is_renewal else 1}

    with closing(Entra()) as entra:
        shown, vault = [], Vault(home, "box", Credential())
        login = MailLogin(
            Connection("mailbox", "", user="a@b.c", client_id="c", authority=entra.url), vault
        )
        login.sign_in(lambda *page: shown.append(page))
        assert shown == [(f"{entra.url}/page", "ABCD")]
        assert login.response(login.user) == b"user=a@b.c\x01auth=Bearer second\x01\x01"
    assert "second" not in repr(vault.get())


@pytest.mark.parametrize(
    "url",
    ["http://me:hunter2@127.0.0.1:80x", "http://me:hunter2/x@127.0.0.1", "htp://[::1]?key=hunter2"],
)
def test_a_mistyped_address_is_refused_without_quoting_its_secret(url):
    with pytest.raises(UserError) as refusal:
        web_origin(url)
    assert "hunter2" not in str(refusal.value)
