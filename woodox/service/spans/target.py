"""Where spans go, and as whose, by OpenTelemetry's standard variables."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Self
from urllib.parse import unquote, urlsplit

from woodox.errors import UsageError

_OTLP = "OTEL_EXPORTER_OTLP"
_PROTOCOLS = ("http/protobuf", "http/json", "grpc")
_HEADER = re.compile(r"[\w.-]+\n[ -~]*", re.ASCII)
_CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"


@dataclass(frozen=True)
class Target:
    url: str = field(repr=False)
    protocol: str
    headers: dict[str, str] = field(repr=False)
    seconds: float
    is_gzipped: bool
    certificate: str | None
    client_certificate: str | None
    client_key: str | None
    resource: dict[str, str]
    with_content: bool
    """Whether prompts, replies and tools' arguments and results go too."""

    @classmethod
    def named_by(cls, environment: Mapping[str, str]) -> Self | None:
        """None unless an endpoint is given. OpenTelemetry's default, localhost, is not tried."""

        def given(name: str) -> str:
            return environment.get(name, "").strip()

        def option(name: str) -> str:
            return given(f"{_OTLP}_TRACES_{name}") or given(f"{_OTLP}_{name}")

        exporters = (given("OTEL_TRACES_EXPORTER") or "otlp").lower().replace(",", " ").split()
        is_on = "otlp" in exporters and given("OTEL_SDK_DISABLED").lower() != "true"
        if not (is_on and (url := option("ENDPOINT"))):
            return None
        if (protocol := option("PROTOCOL").lower() or _PROTOCOLS[0]) not in _PROTOCOLS:
            raise UsageError(f"{_OTLP}_PROTOCOL must be one of {', '.join(_PROTOCOLS)}.")
        if protocol == "grpc" and "://" not in url:
            url = f"{'http' if option('INSECURE').lower() == 'true' else 'https'}://{url}"
        elif protocol != "grpc" and not given(f"{_OTLP}_TRACES_ENDPOINT"):
            url = f"{url.rstrip('/')}/v1/traces"
        if not re.fullmatch(r"[0-9]{1,9}", milliseconds := option("TIMEOUT") or "10000"):
            raise UsageError(f"{_OTLP}_TIMEOUT must be a number of milliseconds.")
        resource = {"service.name": "woodox", "service.version": version("woodox")}
        resource |= _pairs(given("OTEL_RESOURCE_ATTRIBUTES"))
        resource["service.name"] = given("OTEL_SERVICE_NAME") or resource["service.name"]
        return cls(
            url=_sound_url(url),
            protocol=protocol,
            headers=_headers(option("HEADERS")),
            seconds=int(milliseconds) / 1000 or 3600,  # 0 asks for no limit.
            is_gzipped=option("COMPRESSION").lower() == "gzip",
            certificate=option("CERTIFICATE") or None,
            client_certificate=option("CLIENT_CERTIFICATE") or None,
            client_key=option("CLIENT_KEY") or None,
            resource=resource,
            with_content=given(_CAPTURE).lower() in ("true", "span_only", "span_and_event"),
        )


def _sound_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise UsageError(f"{_OTLP}_ENDPOINT must be a URL that begins with http:// or https://.")
    return url


def _headers(text: str) -> dict[str, str]:
    headers = {name.lower(): value for name, value in _pairs(text).items()}
    if (text and not headers) or not all(_HEADER.fullmatch("\n".join(h)) for h in headers.items()):
        raise UsageError(f"{_OTLP}_HEADERS must be NAME=VALUE pairs in ASCII, between commas.")
    return headers


def _pairs(text: str) -> dict[str, str]:
    pairs = (each.split("=", 1) for each in text.split(",") if "=" in each)
    return {unquote(name).strip(): unquote(value).strip() for name, value in pairs}
