"""Where a server listens. All of it is settled before the server begins any work."""

import errno
import ipaddress
import socket
import ssl
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from woodox.errors import Conflict, UsageError

_HIGHEST_PORT = 65535


def listen(host: str, port: int, flag: str = "--port") -> socket.socket:
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        is_dual = address[0] == "::" and socket.has_dualstack_ipv6()
        listener = socket.create_server(
            address, family=family, backlog=2048, dualstack_ipv6=is_dual
        )
    except (OSError, UnicodeError) as error:
        if (code := getattr(error, "errno", None)) == errno.EADDRINUSE:
            raise Conflict(
                f"Port {port} is taken. Stop what listens there, or give another {flag}."
            ) from error
        if code == errno.EACCES:
            raise UsageError(f"You may not listen on port {port}. Give another {flag}.") from error
        raise UsageError(
            f"'{host}' is not an address of this machine. Give another --host."
        ) from error
    # Connections inherit it. Without it a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def grpc_port_for(host: str, given: int | None, http_port: int) -> int:
    """The one given, if it is free. By default the next, or else 0 for any."""
    if given is not None:
        listen(host, given, "--grpc-port").close()
        return given
    with suppress(Conflict):
        return grpc_port_for(host, min(http_port + 1, _HIGHEST_PORT), http_port)
    return 0


def is_loopback(address: str) -> bool:
    return ipaddress.ip_address(address).is_loopback


def authority(host: str, port: int) -> str:
    """As a client on this machine would write it."""
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host := host.strip("[]"), host)
    return f"[{name}]:{port}" if ":" in name else f"{name}:{port}"


@dataclass(frozen=True)
class Tls:
    context: ssl.SSLContext
    certificate: bytes
    key: bytes

    @classmethod
    def load(cls, certificate: str | None, key: str | None) -> Self | None:
        if not certificate and not key:
            return None
        if not certificate or not key:
            raise UsageError("TLS needs both --tls-cert and --tls-key.")
        files = Path(certificate).expanduser(), Path(key).expanduser()
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            contents = [file.read_bytes() for file in files]
            context.load_cert_chain(*files, password="")
        except ssl.SSLError as error:
            raise UsageError(
                f"{certificate} and {key} are not a certificate and its key. "
                "Give PEM files, with no passphrase."
            ) from error
        except OSError as error:
            raise UsageError(f"Cannot read {error.filename}: {error.strerror}.") from error
        return cls(context, *contents)
