import json
import re

import pytest
import rdflib
from atif import Trajectory
from click.testing import CliRunner
from google.protobuf.json_format import Parse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.semconv._incubating.attributes import gen_ai_attributes
from pyld import jsonld
from rdflib.namespace import PROV, RDF

from woodox.errors import UsageError
from woodox.serve.cli import woodox
from woodox.traces.export.writing import export
from woodox.traces.recorded import trace_of

WX = rdflib.Namespace("urn:woodox:")
each_kind = pytest.mark.parametrize("kind", ["own", "foreign"])


@each_kind
def test_atif_is_valid_and_holds_every_call(source, kind):
    _, log, tasks = source
    trajectory = Trajectory.model_validate_json(export(log, tasks[kind], "atif"))
    calls = [call for step in trajectory.steps for call in step.tool_calls or ()]
    totals = trajectory.final_metrics
    assert log.totals(tasks[kind]) == (
        sum(step.llm_call_count or 0 for step in trajectory.steps),
        len({call.tool_call_id for call in calls}),
        totals.total_prompt_tokens,
        totals.total_completion_tokens,
    )
    assert any("line 399" in call.arguments.get("content", "") for call in calls)


@each_kind
def test_otlp_parses_and_keeps_to_the_conventions(source, kind):
    _, log, tasks = source
    text = export(log, tasks[kind], "otlp")
    root, *spans = Parse(text, ExportTraceServiceRequest()).resource_spans[0].scope_spans[0].spans
    values = [{each.key: each.value for each in span.attributes} for span in (root, *spans)]
    official = {v for name, v in vars(gen_ai_attributes).items() if name.startswith("GEN_AI")}
    assert {key for each in values for key in each if key.startswith("gen_ai")} <= official
    operations = [each["gen_ai.operation.name"].string_value for each in values]
    chats = [each for each in values if "gen_ai.usage.input_tokens" in each]
    assert operations[0] == "invoke_agent"
    assert log.totals(tasks[kind]) == (
        operations.count("chat"),
        operations.count("execute_tool"),
        sum(chat["gen_ai.usage.input_tokens"].int_value for chat in chats),
        sum(chat["gen_ai.usage.output_tokens"].int_value for chat in chats),
    )
    for span in spans:
        assert span.parent_span_id == root.span_id
        assert root.start_time_unix_nano <= span.start_time_unix_nano <= span.end_time_unix_nano
        assert span.end_time_unix_nano <= root.end_time_unix_nano
    failed = [a for step in trace_of(log, tasks[kind]).steps for a in step.actions if a.exit_code]
    assert sum(span.status.code == 2 for span in spans) == len(failed) > 0
    assert len(set(re.findall(r'"spanId": "([0-9a-f]{16})"', text))) == len(values)


@each_kind
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_rdf_forms_are_one_graph_with_prov(source, kind):
    _, log, tasks = source
    turtle = rdflib.Graph().parse(data=export(log, tasks[kind], "turtle"), format="turtle")
    linked = export(log, tasks[kind], "jsonld")
    quads = rdflib.Dataset().parse(data=export(log, tasks[kind], "nquads"), format="nquads")
    assert {quad[:3] for quad in quads} == set(turtle)
    assert set(rdflib.Graph().parse(data=linked, format="json-ld")) == set(turtle)
    assert len(jsonld.to_rdf(json.loads(linked))["@default"]) == len(turtle)
    assert (rdflib.URIRef(tasks[kind]), RDF.type, PROV.Activity) in turtle
    for result in turtle.subjects(RDF.type, WX.ToolResult):
        assert (turtle.value(result, PROV.wasGeneratedBy), RDF.type, WX.ToolCall) in turtle
    blobs = set(turtle.objects(None, WX.content))
    assert blobs and all(str(turtle.value(b, WX.text)) == log.blob(str(b)) for b in blobs)


def test_the_command(source):
    store, log, tasks = source

    def run(*arguments):
        line = ["export", *arguments, "--store", str(store.folder)]
        return CliRunner().invoke(woodox, line, catch_exceptions=False).stdout

    assert run(tasks["own"], "--format", "N-Quads") == export(log, tasks["own"], "nquads")
    assert "woodox.graph" not in run(tasks["own"], "--format", "atif", "--no-graph", "--json")
    for arguments, words in [
        ((log.family(tasks["own"])[1],), "only a part"),
        (("nope",), "no task"),
        (("last", "--format", "xml"), "one of atif"),
        (("last", "--format", "turtle", "--json"), "not JSON"),
        (("last", "--no-graph"), "is for atif"),
    ]:
        with pytest.raises(UsageError, match=words):
            run(*arguments)
