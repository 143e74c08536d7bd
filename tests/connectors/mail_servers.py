"""Real Dovecot and Postfix, and an SMTP server that fails on request, all on loopback."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from base64 import b64encode
from collections import deque
from contextlib import closing, suppress
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import formatdate
from grp import getgrgid
from itertools import count
from pathlib import Path

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from imapclient import IMAPClient

from tests.connectors.support import command

PASSWORD = "pässword with spaces"
DOVECOT = shutil.which("dovecot", path=f"{os.environ.get('PATH', '')}:/usr/sbin")
_CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
auth_failure_delay = 0
mail_fsync = never
mail_location = maildir:{folder}/mail/%n
ssl_cert = <{folder}/cert.pem
ssl_key = <{folder}/cert.pem
{users}
passdb {{
 driver = static
 args = password={{PLAIN.b64}}{password}
}}
userdb {{
 driver = static
 args = uid={uid} gid={gid}
}}
service anvil {{
 chroot =
 unix_listener anvil-auth-penalty {{
  mode = 0
 }}
}}
service imap-login {{
 chroot =
 inet_listener imap {{
  port = {port}
 }}
 inet_listener imaps {{
  port = {tls_port}
 }}
}}
"""
_MARKED_FOLDERS = """
namespace inbox {
 inbox = yes
 mailbox Sent {
  special_use = \\Sent
  auto = create
 }
 mailbox Archive {
  special_use = \\Archive
  auto = create
 }
 mailbox Trash {
  special_use = \\Trash
  auto = create
 }
}
"""
POSTFIX = shutil.which("postfix", path=f"{os.environ.get('PATH', '')}:/usr/sbin")
# It has no SMTP client, and every transport but the one into Dovecot's folders bounces.
_POSTFIX_MAIN = """
compatibility_level = 3.6
queue_directory = {folder}/queue
data_directory = {folder}/data
maillog_file = {folder}/log
maillog_file_prefixes = {folder}
myhostname = post.example
mydestination =
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
mynetworks = 127.0.0.1/32
alias_maps =
alias_database =
smtpd_peername_lookup = no
smtpd_reject_unlisted_recipient = no
smtpd_relay_restrictions = permit_mynetworks, reject
default_transport = error:5.1.1 No such user
relay_transport = error:5.1.1 No such user
local_transport = error:5.1.1 No such user
virtual_mailbox_domains = shop.example
virtual_mailbox_base = {maildirs}
virtual_mailbox_maps = static:{user}/
virtual_uid_maps = static:{uid}
virtual_gid_maps = static:{gid}
"""
_POSTFIX_MASTER = """
127.0.0.1:{port} inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
proxymap unix - - n - - proxymap
anvil unix - - n - 1 anvil
error unix - - n - - error
virtual unix - n n - - virtual
postlog unix-dgram n - n - 1 postlogd
"""
_numbers = count(1)


def has_dovecot():
    """Version 2.4 takes another configuration."""
    return bool(DOVECOT) and subprocess.check_output([DOVECOT, "--version"]).startswith(b"2.3")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Dovecot:
    def __init__(self, certificate, *, marks=True, settings=""):
        """Without `marks` it has no special folders."""
        self._folder = folder = Path(tempfile.mkdtemp(prefix="dovecot-"))
        self.maildirs = folder / "mail"
        self.port, self.tls_port = free_port(), free_port()
        owner = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
        name, group = owner.pw_name, getgrgid(owner.pw_gid).gr_name
        users = f"default_login_user = {name}\ndefault_internal_user = {name}\n"
        users += f"default_internal_group = {group}\nfirst_valid_uid = 1"
        folder.chmod(0o755)
        (folder / "mail").mkdir()
        os.chown(folder / "mail", owner.pw_uid, owner.pw_gid)
        certificate.private_key_and_cert_chain_pem.write_to_path(folder / "cert.pem")
        (folder / "conf").write_text(
            _CONFIG.format(
                folder=folder,
                users=users,
                password=b64encode(PASSWORD.encode()).decode(),
                uid=owner.pw_uid,
                gid=owner.pw_gid,
                port=self.port,
                tls_port=self.tls_port,
            )
            + _MARKED_FOLDERS * marks
            + settings
        )
        self._process = subprocess.Popen([DOVECOT, "-F", "-c", folder / "conf"], umask=0o022)
        while self._process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.02)
        raise RuntimeError("Dovecot did not start")

    def close(self):
        self._process.terminate()
        self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)


class Postfix:
    """With its default bounces. It delivers to the `shop` alone, and needs root."""

    def __init__(self, dovecot, shop):
        self._folder = folder = Path(tempfile.mkdtemp(prefix="postfix-"))
        self.port, owner = free_port(), dovecot.maildirs.stat()
        folder.chmod(0o755)
        for name in ("conf", "queue"):
            (folder / name).mkdir()
            (folder / name).chmod(0o755)
        values = {"folder": folder, "maildirs": dovecot.maildirs, "port": self.port}
        values |= {"user": shop.address.partition("@")[0], "uid": owner.st_uid, "gid": owner.st_gid}
        for name, text in (("main.cf", _POSTFIX_MAIN), ("master.cf", _POSTFIX_MASTER)):
            (path := folder / "conf" / name).write_text(text.format(**values))
            path.chmod(0o644)
            os.utime(path, (0, 0))  # Postfix waits for a file that has only just changed
        self._command("start")

    def _command(self, verb):
        subprocess.run([POSTFIX, "-c", self._folder / "conf", verb], check=True, umask=0o022)

    def close(self):
        self._command("stop")
        shutil.rmtree(self._folder, ignore_errors=True)


class Account:
    """A mailbox of its own, seen as a mail program would see it."""

    def __init__(self, dovecot, name, domain):
        self.name, self.address = name, f"{name.split()[0].lower()}{next(_numbers)}@{domain}"
        self.client = IMAPClient("127.0.0.1", dovecot.port, ssl=False)
        self.client.plain_login(self.address, PASSWORD)

    def close(self):
        self.client.shutdown()

    def put(self, mail, folder="INBOX", **more):
        self.client.append(folder, bytes(mail), **more)
        return mail

    def mails(self, folder="INBOX"):
        self.client.select_folder(folder, readonly=True)
        found = self.client.fetch(self.client.search(), ["BODY.PEEK[]"]).values()
        return [message_from_bytes(each[b"BODY[]"], policy=policy.default) for each in found]

    def flags(self):
        self.client.select_folder("INBOX", readonly=True)
        return [set(each) for each in self.client.get_flags(self.client.search()).values()]

    def writes(self, to, text, subject="My order", answering=None, **headers):
        mail = EmailMessage(policy.SMTP)
        mail["From"], mail["To"] = f"{self.name} <{self.address}>", to.address
        mail["Subject"], mail["Date"] = subject, formatdate(time.time() + next(_numbers))
        mail["Message-ID"] = f"<{next(_numbers)}@mail.example>"
        if answering:
            mail["In-Reply-To"] = answering["Message-ID"]
            mail["References"] = (
                f"{answering['References'] or ''} {answering['Message-ID']}".strip()
            )
        for name, value in headers.items():
            del mail[name := name.replace("_", "-")]
            mail[name] = value
        mail.set_content(text)
        return mail


class PostOffice:
    """Delivers into Dovecot. Each of `faults` is given the delivery to make, and answers for it."""

    def __init__(self, dovecot, tls=None):
        self.faults, self.delivered, self.logins, self._dovecot = deque(), [], [], dovecot
        self._controller = Controller(
            self,
            hostname="127.0.0.1",
            port=free_port(),
            server_hostname="post.example",
            authenticator=self._admit,
            auth_require_tls=False,
            tls_context=tls,
            ready_timeout=60,
        )
        self._controller.start()
        self.port = self._controller.port

    def close(self):
        self._controller.stop()

    def _admit(self, server, session, envelope, mechanism, login):
        self.logins.append(login.login.decode())
        return AuthResult(success=login.password == PASSWORD.encode(), handled=False)

    async def handle_DATA(self, server, session, envelope):
        def deliver():
            self.delivered.append(envelope)
            for address in envelope.rcpt_tos:
                client = IMAPClient("127.0.0.1", self._dovecot.port, ssl=False)
                with closing(client.socket()):
                    client.plain_login(address, PASSWORD)
                    client.append("INBOX", envelope.content)
            return "250 OK"

        if not session.authenticated:
            return "530 Log in first"
        answer = self.faults.popleft()(deliver) if self.faults else deliver()
        if answer is None:
            server.transport.abort()
        return answer or "421 Gone"


class Shop:
    """A shop's mailbox, a customer's, and the SMTP server between them."""

    def __init__(self, dovecot):
        self.shop = Account(dovecot, "Support", "shop.example")
        self.customer = Account(dovecot, "Noemi Varga", "mail.example")
        self.post, self._dovecot = PostOffice(dovecot), dovecot

    def connect(self, *options, user=None, smtp_port=None):
        imap, smtp = self._dovecot.port, smtp_port or self.post.port
        urls = f"imap://127.0.0.1:{imap}", "--smtp", f"smtp://127.0.0.1:{smtp}"
        user = user or self.shop.address
        return command("connect", "mailbox", *urls, "--user", user, *options, secret=PASSWORD)

    def asks(self, text="Where is my tent?", folder="INBOX", **more):
        return self.shop.put(self.customer.writes(self.shop, text, **more), folder)

    def answers(self, question, text="It left today.", folder="Sent", **more):
        more = {"To": question["From"]} | more if question else more
        return self.shop.put(
            self.shop.writes(self.customer, text, answering=question, **more), folder
        )

    def close(self):
        for each in (self.post, self.customer, self.shop):
            each.close()
