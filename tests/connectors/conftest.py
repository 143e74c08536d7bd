import ssl
import sys
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
import trustme

from eed_assist.connectors import sync
from tests.connectors import fakes
from tests.connectors.support import Window, link


@pytest.fixture
def opened():
    """Closes what it is given when the test ends."""
    with ExitStack() as stack:
        yield lambda thing: stack.enter_context(closing(thing))


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that a sync would have slept."""
    slept = []
    monkeypatch.setattr(sync, "time", SimpleNamespace(sleep=slept.append))
    return slept


@pytest.fixture(params=fakes.ALL, ids=lambda kind: kind.__name__)
def fake(request, opened, pauses):
    fake = opened(request.param())
    link(fake)
    return fake


@pytest.fixture(params=fakes.LIVE, ids=lambda kind: kind.__name__)
def live(request, opened):
    fake = opened(request.param())
    link(fake)
    return fake


@pytest.fixture
def window(home, live, opened):
    return opened(Window(home))


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture(scope="session")
def certificate(authority):
    return authority.issue_cert("127.0.0.1")


@pytest.fixture
def server_tls(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    return context


@pytest.fixture
def trust(authority, tmp_path, monkeypatch):
    """Call it to add the tests' certificate authority to those of the system."""
    if sys.platform != "linux":
        pytest.skip("only Linux takes its authorities from SSL_CERT_FILE")
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    return lambda: monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))


@pytest.fixture(scope="session")
def dovecot(certificate):
    servers = pytest.importorskip("tests.connectors.mail_servers")
    if not servers.has_dovecot():
        pytest.skip("Dovecot 2.3 is not installed")
    with closing(servers.Dovecot(certificate)) as server:
        yield server


@pytest.fixture
def mail(dovecot, opened):
    """A shop's mailbox, connected to the home, and a customer's."""
    from tests.connectors.mail_servers import Shop

    shop = opened(Shop(dovecot))
    shop.connect()
    return shop
