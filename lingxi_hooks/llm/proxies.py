"""What is sent to this machine never goes through a proxy."""

import socket
from collections.abc import Iterable, Mapping
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address
from urllib.parse import urlsplit

_LISTS = ("no_proxy", "NO_PROXY")
_PROXIES = ("http_proxy", "https_proxy", "all_proxy")
_USUAL_NAMES = ("localhost", "127.0.0.1", "::1", "[::1]")


def is_loopback(url: str) -> bool:
    host = _host(url).removesuffix(".")
    if host.rpartition(".")[2] == "localhost":
        return True
    address: IPv4Address | IPv6Address
    try:
        if ":" in host:
            address = IPv6Address(host).ipv4_mapped or IPv6Address(host)
        else:  # as the system reads it, to which 127.1 is an address too
            address = IPv4Address(socket.inet_aton(host))
    except (OSError, ValueError):
        return False
    return address.is_loopback or address.is_unspecified


def exemptions(variables: Mapping[str, str], urls: Iterable[str]) -> dict[str, str]:
    """The variables with which a program reaches loopback directly, also under these names.

    Programs differ in which of the two they read, so both get all that the user has in either.
    """
    names = [name.strip() for key in _LISTS for name in variables.get(key, "").split(",")]
    if "*" in names:  # no proxy is wanted, but not every program takes this to cover addresses
        return {name: "" for name in variables if name.lower() in _PROXIES}
    names += [*_USUAL_NAMES, *(_host(url) for url in urls if is_loopback(url))]
    return dict.fromkeys(_LISTS, ",".join(dict.fromkeys(filter(None, names))))


def _host(url: str) -> str:
    with suppress(ValueError):
        return urlsplit(url).hostname or ""
    return ""
