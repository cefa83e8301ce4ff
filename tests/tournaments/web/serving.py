"""A real `croupier serve`, for tests to talk to."""

import datetime
import ipaddress
import re
import shutil
import signal
import ssl
import subprocess
from contextlib import contextmanager

import httpx
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support import (
    ROOT,
    croupier,
    free_port,
    house,
    need,
    need_sandbox,
    start,
    wait_for,
    write_tournament,
    zipped,
)

HOUSE = {name: house(name) for name in ("shedder", "lowest", "random")}
MANIFEST = 'command = ["python3", "bot.py"]\n'


def source(choice="0", before=""):
    return f"from croupier_bot import run\n{before}\nrun(lambda turn: {choice})\n"


def bot_zip(*arguments, **more):
    return zipped({"bot.toml": MANIFEST, "bot.py": source(*arguments, **more)})


class Contest:
    def __init__(self, folder, process, url, verify):
        self.out, self.process, self.url = folder / "out", process, url
        self.log, self.port = folder / "log", int(url.rpartition(":")[2])
        self.http = httpx.Client(base_url=url, trust_env=False, verify=verify, timeout=60)

    def host(self, command, *words, code=0):
        return croupier("contest", command, self.out, *words, code=code)

    def invite(self, name):
        return self.host("invite", name, "--display", name).stdout.strip()

    def api(self, path, token=None, content=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        method = "GET" if content is None else "POST"
        return self.http.request(method, f"/api/v1/{path}", headers=headers, content=content)

    def outcome(self, token, key):
        def finished():
            submission = self.api(f"submissions/{key}", token).json()
            return submission["status"] != "queued" and submission

        return wait_for(finished)

    def submit(self, token, archive):
        accepted = self.api("submissions", token, archive)
        assert accepted.status_code == 202, accepted.text
        return self.outcome(token, accepted.json()["id"])

    def games(self, bot):
        rows = self.api("standings").json()["standings"]
        return next((row["games"] for row in rows if row["bot"] == bot), 0)

    def bots(self):
        return {row["bot"]: row for row in self.api("bots").json()["bots"]}


@contextmanager
def served(folder, *options, bots=HOUSE, verify=True, env=None, **keys):
    need_sandbox()
    settings = {"reads_per_minute": 10**6, "settle_games": 32, "games_per_minute": 240} | keys.pop(
        "contest", {}
    )
    file = write_tournament(folder, bots, contest=settings, **keys)
    with (folder / "log").open("a") as log:
        process = start(
            "serve", file, "--out", folder / "out", "--port", 0, *options, stderr=log, env=env
        )
    try:
        found = re.search(r"https?://\S+", process.stdout.readline())
        assert found, (folder / "log").read_text(encoding="utf-8")
        yield Contest(folder, process, found[0], verify)
    finally:
        process.terminate()
        process.communicate()
    logged = (folder / "log").read_text(encoding="utf-8")
    assert process.returncode in (0, -signal.SIGKILL) and "Traceback" not in logged, logged


def signed_in(contest, token):
    browser = httpx.Client(base_url=contest.url, trust_env=False, follow_redirects=True, timeout=60)
    browser.post("/account/sign-in", data={"token": token, "csrf": csrf(browser)})
    return browser


def csrf(browser):
    return re.search('name="csrf" value="(\\w+)"', browser.get("/account").text)[1]


def self_signed(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    draft = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now, now + datetime.timedelta(1)
    )
    signed = draft.add_extension(loopback, False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    (folder / "cert").write_bytes(signed.public_bytes(pem))
    (folder / "key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return folder / "cert", folder / "key", ssl.create_default_context(cafile=folder / "cert")


@contextmanager
def proxied(contest, tmp_path):
    """Behind nginx with TLS, as the manual configures it."""
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    need("nginx", nginx)
    port, (certificate, key, trusting) = free_port(), self_signed(tmp_path)
    server = re.search(
        "(?s)```nginx\n(.*?)```", (ROOT / "docs/guides/serving.md").read_text(encoding="utf-8")
    )[1]
    for old, new in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8000": f"127.0.0.1:{contest.port}",
        "/etc/ssl/club/fullchain.pem": certificate,
        "/etc/ssl/club/privkey.pem": key,
    }.items():
        assert old in server
        server = server.replace(old, str(new))
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    own = "".join(f"{kind}_temp_path {tmp_path}/nginx;" for kind in kinds)
    alone = f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}"
    (tmp_path / "conf").write_text(
        f"{alone} http {{ access_log off; {own} {server} }}", encoding="utf-8"
    )
    url = f"https://127.0.0.1:{port}"
    with subprocess.Popen([nginx, "-e", "stderr", "-c", tmp_path / "conf"]) as proxy:
        try:
            wait_for((tmp_path / "pid").exists)
            yield url, trusting
        finally:
            proxy.terminate()
