"""Finds which registries the host uses. A fetch in the sandbox is told that, and nothing else."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from configparser import RawConfigParser
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

from tournaments.bots import toolchains
from tournaments.bots.sandbox import runtime

MAVEN_CENTRAL = "https://repo.maven.apache.org/maven2"

_NETWORK = (
    *("http_proxy", "https_proxy", "no_proxy", "ssl_cert_file", "ssl_cert_dir"),
    *("node_extra_ca_certs", "requests_ca_bundle", "curl_ca_bundle", "cargo_http_cainfo"),
)
_PIP = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_INDEX",
    "find-links": "UV_FIND_LINKS",
    "trusted-host": "UV_INSECURE_HOST",
    "timeout": "UV_HTTP_TIMEOUT",
    "cert": "SSL_CERT_FILE",
    "proxy": "HTTPS_PROXY",
}
"""Each setting of pip's, with the variable that tells it to uv."""
_NPM = ("registry", "cafile", "proxy", "https-proxy")


def network_variables() -> dict[str, str]:
    """Return the host's proxies and certificates."""
    return {name: value for name, value in os.environ.items() if name.lower() in _NETWORK}


def variables(language: str) -> dict[str, str]:
    """Return the environment that points a language's tool at the host's registry."""
    own = {"python": _python, "go": _go, "typescript": _npm}.get(language)
    return network_variables() | (own() if own else {})


def mounts(given: Mapping[str, str]) -> list[str]:
    """Return bubblewrap's options for the certificates and folders that variables name."""
    words = (word.removeprefix("file://") for word in re.split(r"[\s,]+", " ".join(given.values())))
    paths = sorted({word for word in words if word.startswith("/") and os.path.exists(word)})
    unseen = (path for path in paths if not runtime.is_shared(Path(path)))
    return [word for path in unseen for word in ("--ro-bind", path, path)]


def _ask(*argv: str) -> str:
    environment = toolchains.environment()
    return subprocess.run(argv, capture_output=True, text=True, cwd="/", env=environment).stdout


def _pip_settings() -> dict[str, str]:
    """Read them as pip does, since pip itself may not be installed."""
    files = [
        Path("/etc/pip.conf"),
        Path.home() / ".pip/pip.conf",
        Path.home() / ".config/pip/pip.conf",
    ]
    files += [Path(os.environ.get("APPDATA", "/"), "pip/pip.ini"), Path(sys.prefix, "pip.conf")]
    (parser := RawConfigParser()).read([*files, os.environ.get("PIP_CONFIG_FILE", "")])
    found = {
        k: v for part in ("global", "install") if part in parser for k, v in parser[part].items()
    }
    found |= {name[4:]: value for name, value in os.environ.items() if name.startswith("PIP_")}
    return {name.lower().replace("_", "-"): value for name, value in found.items()}


def has_no_index() -> bool:
    return _pip_settings().get("no-index", "").lower() in ("1", "true", "yes", "on")


def _python() -> dict[str, str]:
    """Return uv's own settings for the host's registry, over any of pip's."""
    found = {_PIP[name]: value.split() for name, value in _pip_settings().items() if name in _PIP}
    given = {k: ("," if k == "UV_FIND_LINKS" else " ").join(words) for k, words in found.items()}
    for file in filter(Path.is_file, (Path("/etc/uv/uv.toml"), Path.home() / ".config/uv/uv.toml")):
        given["UV_CONFIG_FILE"] = str(file)
    own = {*_PIP.values(), "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_CONFIG_FILE", "UV_NATIVE_TLS"}
    return given | {name: value for name, value in os.environ.items() if name in own}


def _go() -> dict[str, str]:
    """Return Go's settings, which fetch only through a module proxy.

    A module's name would otherwise be an address.
    """
    settings: dict[str, str] = json.loads(_ask("go", "env", "-json", "GOPROXY", "GOSUMDB"))
    proxies = (each for each in re.split("[,|]", settings["GOPROXY"]) if each != "direct")
    return settings | {"GOPROXY": ",".join(proxies) or "off"}


def _npm() -> dict[str, str]:
    settings = json.loads(_ask("npm", "config", "list", "--json"))
    return {f"npm_config_{n.replace('-', '_')}": settings[n] for n in _NPM if settings.get(n)}


def maven_repository() -> str:
    """Return the host's mirror of Maven Central, or else Central itself."""
    with suppress(OSError, ElementTree.ParseError):
        settings = ElementTree.parse(Path.home() / ".m2" / "settings.xml")
        for mirror in settings.iterfind("{*}mirrors/{*}mirror"):
            if {"*", "external:*", "central"} & set(mirror.findtext("{*}mirrorOf", "").split(",")):
                return mirror.findtext("{*}url", MAVEN_CENTRAL).strip()
    return MAVEN_CENTRAL
