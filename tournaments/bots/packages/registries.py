"""Finds which registries the host uses. A fetch in the sandbox is told that, and nothing else."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping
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
_PIP = (
    *("index-url", "extra-index-url", "no-index", "find-links"),
    *("cert", "trusted-host", "proxy", "timeout", "default-timeout"),
)
_NPM = ("registry", "cafile", "proxy", "https-proxy")


def network_variables() -> dict[str, str]:
    """Return the host's proxies and certificates."""
    return {name: value for name, value in os.environ.items() if name.lower() in _NETWORK}


def variables(language: str) -> dict[str, str]:
    """Return the environment that points a language's tool at the host's registry."""
    own = {"python": _pip, "go": _go, "typescript": _npm}.get(language)
    return network_variables() | (own() if own else {})


def mounts(given: Mapping[str, str]) -> list[str]:
    """Return bubblewrap's options for the certificates and folders that variables name."""
    words = (word.removeprefix("file://") for value in given.values() for word in value.split())
    paths = sorted({word for word in words if word.startswith("/") and os.path.exists(word)})
    unseen = (path for path in paths if not runtime.is_shared(Path(path)))
    return [word for path in unseen for word in ("--ro-bind", path, path)]


def _ask(*argv: str) -> str:
    environment = toolchains.environment()
    return subprocess.run(argv, capture_output=True, text=True, cwd="/", env=environment).stdout


def _pip() -> dict[str, str]:
    """Return pip's settings for the host's registry.

    Pip lists its environment's settings first, and they are the ones that count.
    """
    listed = _ask(sys.executable, "-P", "-m", "pip", "config", "list")
    settings = re.findall(r"(?m)^(?::env:|global|install)\.([\w-]+)='(.*)'$", listed)
    return {
        f"PIP_{name.upper().replace('-', '_')}": value.replace("\\n", " ").strip()
        for name, value in reversed(settings)
        if name in _PIP
    }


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
