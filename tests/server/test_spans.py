"""Spans of our own runs, sent to collectors on loopback."""

import gzip
import json
import queue
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc
import pytest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2_grpc
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from support.endpoint import Endpoint
from support.server import TOKEN, started
from support.streams import eventually
from support.tasks import run_task, write
from support.teams import run_team, step, workflow

from woodox.errors import Busy, UsageError, WoodoxError
from woodox.memory.store import Store
from woodox.serve.addresses import listen
from woodox.service.spans import requests
from woodox.service.spans.collector import collector_at
from woodox.service.spans.exporter import exporting_spans
from woodox.service.spans.target import Target
from woodox.tools.sandbox.environment import environment

OTLP = "OTEL_EXPORTER_OTLP"
CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
SCRIPT = [write("a.txt", "private words"), "I wrote a.txt."]


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@contextmanager
def collecting(*statuses):
    """Answers with each of these, and then with 200. Yields its URL, and what it was sent."""
    got, replies = queue.Queue(), iter(statuses)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            got.put((self.path, self.headers, body))
            self.send_response_only(next(replies, 200))
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", got
        finally:
            server.shutdown()


def target(endpoint="http://127.0.0.1", **variables):
    return Target.named_by({f"{OTLP}_ENDPOINT": endpoint, **variables})


def spans_in(*bodies):
    groups = (ExportTraceServiceRequest.FromString(body).resource_spans[0] for body in bodies)
    return [span for group in groups for span in group.scope_spans[0].spans]


def values(holder):
    return {each.key: each.value.ListFields()[0][1] for each in holder.attributes}


def store_in(folder):
    (store := Store(folder / "workspace/.woodox")).open_log(create=True).close()
    return store


def requests_of(ran, **variables):
    log = Store(ran.workspace / ".woodox").open_log()
    try:
        return requests.requests_for(log, ran.result.task, target(**variables))
    finally:
        log.close()


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    settings = {"check": ["test -f a.txt"], "entailment_model": "none", "yes": True}
    return run_task(tmp_path_factory.mktemp("spans"), {}, SCRIPT, "Write a.txt", **settings)


def test_a_run_is_one_trace_and_its_words_go_only_when_asked_for(ran):
    *inner, root = spans_in(*(bodies := requests_of(ran)))
    assert (root.name, len(root.trace_id), len(root.span_id)) == ("invoke_agent woodox", 16, 8)
    assert {(span.trace_id, span.parent_span_id) for span in inner} == {
        (root.trace_id, root.span_id)
    }
    assert values(root)["woodox.status"] == "completed"
    assert values(root)["gen_ai.conversation.id"] == ran.result.task
    tokens = sum(values(span).get("gen_ai.usage.input_tokens", 0) for span in inner)
    assert tokens == ran.result.usage.input_tokens > 0
    assert "execute_tool write_file" in {span.name for span in inner}
    assert b"private words" not in bodies[0] and b"a.txt" not in bodies[0]
    assert b"private words" in requests_of(ran, **{CAPTURE: "true"})[0]


def test_a_long_run_goes_in_several_requests(ran, monkeypatch):
    whole = spans_in(*requests_of(ran))
    monkeypatch.setattr(requests, "_BYTES_IN_A_REQUEST", 1500)
    assert len(bodies := requests_of(ran)) > 1 and spans_in(*bodies) == whole


def test_a_resumed_task_sends_no_call_twice(tmp_path):
    failed = run_task(tmp_path, {}, SCRIPT[:1], "Write a.txt", check=["test -f b"], max_steps=1)
    *first, root = spans_in(*requests_of(failed))
    assert (failed.status, root.status.code) == ("failed", 2)
    done = failed.resume([write("b", "b"), "Done."], max_steps=9)
    *second, _ = spans_in(*requests_of(done))
    ids = [span.span_id for span in (*first, *second)]
    assert len(ids) == len({*ids}) == done.result.usage.model_calls + done.result.usage.tool_calls


def test_spans_wait_for_a_collector_that_is_down_and_parts_go_with_their_whole(tmp_path, caplog):
    scripts = {"a": [write("a.txt", "a"), "Done."]}
    with collecting(503, 429) as (url, got):
        with exporting_spans(store_in(tmp_path), {f"{OTLP}_ENDPOINT": url}):
            team = run_team(tmp_path, {}, scripts, workflow(step("a", "test -f a.txt")))
            (body,) = {got.get(timeout=60)[2] for _ in range(3)}
        assert got.empty()
    assert team.status == "completed" and caplog.text.count("Spans wait") == 1
    assert "do:a" in {values(span).get("gen_ai.agent.name") for span in spans_in(body)}


def test_a_collector_that_never_answers_holds_up_no_task_and_no_stop(tmp_path, monkeypatch):
    monkeypatch.setattr("woodox.service.spans.exporter._SECONDS_TO_FINISH", 0.1)
    with listen("127.0.0.1", 0) as silent:
        silent.settimeout(60)
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with exporting_spans(store_in(tmp_path), {f"{OTLP}_ENDPOINT": url, f"{OTLP}_TIMEOUT": "0"}):
            run_task(tmp_path, {}, ["Hello."], "Say hello", level="L0")
            held, _ = silent.accept()
            later = run_task(tmp_path, {}, ["Hello."], "Say hello", level="L0")
        held.close()
    assert later.result.output == "Hello."


def test_the_standard_variables_shape_the_request(ran):
    variables = {
        f"{OTLP}_HEADERS": "Authorization=Bearer%20abc==, x-team=red",
        f"{OTLP}_TRACES_PROTOCOL": "http/json",
        f"{OTLP}_COMPRESSION": "gzip",
        "OTEL_SERVICE_NAME": "ours",
        "OTEL_RESOURCE_ATTRIBUTES": "service.name=other,deployment.environment.name=test",
    }
    with collecting(200, 400) as (url, got):
        collector = collector_at(target(f"{url}/base/", **variables))
        collector.send(*requests_of(ran, **variables))
        with pytest.raises(WoodoxError, match="400") as refused:
            collector.send(b"")
    with pytest.raises(Busy, match="cannot be reached"):
        collector.send(b"")
    collector.close()
    path, headers, body = got.get()
    assert (path, refused.type) == ("/base/v1/traces", WoodoxError)
    assert (headers["Authorization"], headers["X-Team"]) == ("Bearer abc==", "red")
    assert (headers["Content-Type"], headers["Content-Encoding"]) == ("application/json", "gzip")
    (group,) = json.loads(gzip.decompress(body))["resourceSpans"]
    about = {each["key"]: each["value"]["stringValue"] for each in group["resource"]["attributes"]}
    assert (about["service.name"], about["deployment.environment.name"]) == ("ours", "test")
    assert len(bytes.fromhex(group["scopeSpans"][0]["spans"][0]["traceId"])) == 16
    assert target(**{f"{OTLP}_TRACES_ENDPOINT": f"{url}/own"}).url == f"{url}/own"


def test_spans_go_over_grpc_too(ran):
    got = []

    class Collector(trace_service_pb2_grpc.TraceServiceServicer):
        def Export(self, request, context):
            got.append((request.SerializeToString(), dict(context.invocation_metadata())["key"]))
            return ExportTraceServiceResponse()

    server = grpc.server(ThreadPoolExecutor(1))
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(Collector(), server)
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    variables = {f"{OTLP}_PROTOCOL": "grpc", f"{OTLP}_INSECURE": "true", f"{OTLP}_HEADERS": "Key=k"}
    collector = collector_at(target(address, **variables))
    collector.send(body := requests_of(ran, **variables)[0])
    server.stop(0).wait()
    with pytest.raises(Busy):
        collector.send(body)
    collector.close()
    assert got == [(body, "k")]


def test_nothing_is_sent_unless_a_collector_is_named():
    assert Target.named_by({"OTEL_TRACES_EXPORTER": "otlp", f"{OTLP}_PROTOCOL": "grpc"}) is None
    assert target("") is None
    assert target(OTEL_SDK_DISABLED="True") is None
    assert target(OTEL_TRACES_EXPORTER="none") is None


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ENDPOINT", "127.0.0.1:4318"),
        ("ENDPOINT", "http://127.0.0.1:port"),
        ("PROTOCOL", "pigeon"),
        ("TIMEOUT", "1s"),
        ("HEADERS", "key: hidden"),
        ("HEADERS", "key=hidden%0Aline"),
        ("CERTIFICATE", "missing.pem"),
    ],
)
def test_a_bad_variable_is_explained_and_stops_nothing(tmp_path, caplog, name, value):
    variables = {f"{OTLP}_ENDPOINT": "http://127.0.0.1", f"{OTLP}_{name}": value}
    with pytest.raises(UsageError, match=f"(?i){name}"):
        collector_at(Target.named_by(variables))
    with exporting_spans(Store(tmp_path), variables):
        assert "No spans will be sent" in caplog.text and "hidden" not in caplog.text


def test_no_command_sees_the_collectors_key(tmp_path, monkeypatch):
    for name in (f"{OTLP}_HEADERS", f"{OTLP}_TRACES_HEADERS"):
        monkeypatch.setenv(name, "x-team=abcdef123456")
        assert name not in environment(tmp_path, network=False)


def test_a_server_that_is_its_own_collector_takes_each_run_once(tmp_path):
    with listen("127.0.0.1", 0) as free:
        port = free.getsockname()[1]
    env = {
        f"{OTLP}_ENDPOINT": f"http://127.0.0.1:{port}",
        f"{OTLP}_HEADERS": f"authorization=Bearer%20{TOKEN}",
    }
    with (
        Endpoint(lambda _: "Hello.") as endpoint,
        started(tmp_path, "--base-url", endpoint.url, "--port", port, env=env) as server,
    ):
        # The log is read in order, so an echo of the first would come before the second's copy.
        for count in (2, 4):
            server.http.post("/tasks", json={"goal": "Say hello", "level": "L0"})
            eventually(lambda: len(server.http.get("/tasks").json()) >= count)  # noqa: B023
        assert len(server.http.get("/tasks").json()) == 4
        assert server.stop() == 0
        assert server.log().count('"/v1/traces", "status": 200') == 2
