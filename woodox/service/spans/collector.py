"""Sending one OTLP request, over HTTP or gRPC.

`Busy` says that the same request may succeed later. Any other `WoodoxError` says that it will not.
"""

import gzip
import ssl
from pathlib import Path
from urllib.parse import urlsplit

import grpc
import httpx2

from woodox.errors import Busy, UsageError, WoodoxError
from woodox.service.spans.target import Target

_EXPORT = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"
_PASSING_STATUSES = (429, 502, 503, 504)
_PASSING_CODES = ("UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED", "ABORTED")


class HttpCollector:
    def __init__(self, target: Target) -> None:
        self._target = target
        trust: ssl.SSLContext | bool = True
        if target.certificate or target.client_certificate:
            trust = ssl.create_default_context(cafile=target.certificate)
            if target.client_certificate:
                trust.load_cert_chain(target.client_certificate, target.client_key, password="")
        kind = "application/json" if target.protocol == "http/json" else "application/x-protobuf"
        packing = {"content-encoding": "gzip"} if target.is_gzipped else {}
        headers = {**target.headers, "content-type": kind, **packing}
        self._client = httpx2.Client(headers=headers, timeout=target.seconds, verify=trust)

    def close(self) -> None:
        self._client.close()

    def send(self, request: bytes) -> None:
        body = gzip.compress(request, 1) if self._target.is_gzipped else request
        try:
            reply = self._client.post(self._target.url, content=body)
        except httpx2.HTTPError as error:
            raise Busy(f"The collector cannot be reached ({type(error).__name__}).") from error
        if not reply.is_success:
            kind = Busy if reply.status_code in _PASSING_STATUSES else WoodoxError
            raise kind(f"The collector answered {reply.status_code}.")


class GrpcCollector:
    def __init__(self, target: Target) -> None:
        self._target, url = target, urlsplit(target.url)
        packing = grpc.Compression.Gzip if target.is_gzipped else None
        if url.scheme == "http":
            self._channel = grpc.insecure_channel(url.netloc, compression=packing)
        else:
            files = target.certificate, target.client_key, target.client_certificate
            trust = grpc.ssl_channel_credentials(
                *(Path(f).read_bytes() if f else None for f in files)
            )
            self._channel = grpc.secure_channel(url.netloc, trust, compression=packing)

    def close(self) -> None:
        self._channel.close()

    def send(self, request: bytes) -> None:
        metadata = tuple(self._target.headers.items())
        export: grpc.UnaryUnaryMultiCallable[bytes, bytes] = self._channel.unary_unary(_EXPORT)
        try:
            export(request, self._target.seconds, metadata)
        except grpc.RpcError as error:
            kind = Busy if (code := error.code().name) in _PASSING_CODES else WoodoxError
            raise kind(f"The call to the collector ended as {code}.") from error


def collector_at(target: Target) -> HttpCollector | GrpcCollector:
    try:
        return GrpcCollector(target) if target.protocol == "grpc" else HttpCollector(target)
    except OSError as error:
        raise UsageError(f"A certificate in OTEL_EXPORTER_OTLP_* is unfit: {error}.") from error
