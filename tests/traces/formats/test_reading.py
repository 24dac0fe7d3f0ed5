import gzip
import json
import random
import tracemalloc
from dataclasses import replace

import pytest
from traces.formats import samples
from traces.formats.samples import read, read_one, said, write

from woodox.errors import UsageError
from woodox.traces.reading import json_stream
from woodox.traces.reading.reader import read_traces

ALL = (*samples.WHOLE, *samples.SERIES)


def text_of(sample):
    if sample in samples.WHOLE:
        return json.dumps(sample(), indent=1, ensure_ascii=False)
    return "\n".join(json.dumps(record, ensure_ascii=False) for record in sample())


@pytest.mark.parametrize("sample", ALL)
def test_how_a_file_was_saved_changes_nothing(tmp_path, sample, monkeypatch):
    def traces_of(data):
        (tmp_path / "run").write_bytes(data)
        traces, problems = read(tmp_path / "run")
        return [replace(trace, source="") for trace in traces], problems

    text = text_of(sample)
    expected = traces_of(text.encode())
    for data in (
        text.encode("utf-8-sig"),
        text.replace("\n", "\r\n").encode("utf-16"),
        text.replace("\n", "\r").encode(),
        text.encode("utf-16-be"),
        ("\n \n" + text.replace("\n", "\n\n") + "\n\n").encode(),
        gzip.compress(text.encode("utf-16")),
        json.dumps(sample()).encode(),
    ):
        assert traces_of(data) == expected
    monkeypatch.setattr(json_stream, "WINDOW", 16)
    assert traces_of(json.dumps(sample(), indent=1, ensure_ascii=False).encode()) == expected
    assert traces_of(text.encode()) == expected


@pytest.mark.parametrize("sample", samples.SERIES)
def test_keys_hold_when_a_file_moves_and_grows(tmp_path, sample):
    records = sample()
    [early], _ = read(write(tmp_path / "a.jsonl", records[:-2], lines=True))
    [late], _ = read(write(tmp_path / "moved" / "b.jsonl", records, lines=True))
    assert (early.format, early.key) == (late.format, late.key)
    assert {step.key for step in early.steps} <= {step.key for step in late.steps}


def test_trials_of_one_task_are_distinct_runs(tmp_path):
    rows = [{"task_id": 1, "trial": trial, "traj": samples.openai()} for trial in range(4)]
    unnamed = [[*samples.openai(), said("user", word)] for word in ("Yes", "No", "No")]
    traces, _ = read(write(tmp_path / "rows.jsonl", rows + unnamed, lines=True))
    keys = [trace.key for trace in traces]
    assert len(set(keys)) == 6 and keys[-1] == keys[-2]
    assert traces[2].source == f"{tmp_path}/rows.jsonl:3"


def test_runs_that_greet_alike_are_distinct_when_read_apart(tmp_path):
    greeting = [said("user", "Hi"), said("assistant", "Hello")]
    runs = [[*greeting, said("user", name), *samples.openai()[2:]] for name in ("Ann", "Bo")]
    assert len({read_one(tmp_path, run).key for run in runs}) == 2


def test_bad_lines_are_reported_by_number_and_the_rest_is_read(tmp_path):
    lines = [json.dumps(line) for line in samples.claude_code()]
    novel = json.dumps({"type": "hologram", "depth": 3})
    path = tmp_path / "s.jsonl"
    path.write_text("\n".join([lines[0][9:], *lines[1:], novel, novel, lines[1][:30]]))
    [trace], problems = read(path)
    assert [problem.removeprefix(f"{path}:") for problem in problems[1:]] == [
        "9: unknown record type 'hologram', which is kept as it is.",
        "11: this line is skipped, as it is cut off.",
    ]
    assert problems[0].startswith(f"{path}:1: this line is skipped, as it is not JSON")
    assert len(samples.actions(trace)) == 2 and "hologram" in repr(trace)


def test_an_array_or_a_gzip_file_that_is_cut_off_gives_what_it_has(tmp_path):
    rows = [{"id": number, "messages": samples.openai()} for number in range(3)]
    (tmp_path / "a.json").write_text("[\n" + ",\n".join(map(json.dumps, rows))[:-40])
    (tmp_path / "b.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode())[:-12])
    traces, problems = read(tmp_path / "a.json")
    assert (len(traces), problems) == (2, [f"{tmp_path}/a.json:4: it is cut off."])
    traces, problems = read(tmp_path / "b.gz")
    assert len(traces) >= 2 and "the gzip file is cut off" in problems[-1]


def test_a_folder_is_quiet_about_what_is_plainly_no_trace(tmp_path):
    write(tmp_path / "p" / "s1.jsonl", samples.claude_code(), lines=True)
    write(tmp_path / "p" / "titles.jsonl", samples.claude_code()[:1], lines=True)
    write(tmp_path / "p" / "agent-1.meta.json", {"agentType": "Explore"})
    (tmp_path / "README.md").write_text("[Runs](p)")
    (tmp_path / "shot.png").write_bytes(b"\x89PNG\0\0")
    (tmp_path / "empty.jsonl").touch()
    traces, problems = read(tmp_path)
    assert (len(traces), problems) == (1, [])
    write(tmp_path / "other.json", {"a": 1})
    (tmp_path / "bad.json").write_text('{\n "steps": [,\n}')
    traces, (bad, other) = read(tmp_path)
    assert len(traces) == 1 and bad.startswith(f"{tmp_path}/bad.json:2: it is not JSON")
    assert other == f"No trace is in 1 file: {tmp_path}/other.json."


@pytest.mark.parametrize("data", [b"", b"# Notes\n", b'{"a": 1}', b"[1, 2]", b"\x89PNG\0", b"[]"])
def test_a_named_file_that_is_no_trace_is_refused_before_any_run(tmp_path, data):
    (tmp_path / "x").write_bytes(data)
    traces = read_traces([write(tmp_path / "a.json", samples.openai()), tmp_path / "x"], print)
    with pytest.raises(UsageError, match=r"x is not a trace.*ATIF, Claude Code"):
        next(traces)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(UsageError, match="does not exist"):
        read(tmp_path / "gone")


@pytest.mark.parametrize(
    ("data", "limit"),
    [
        (b"[" * 100_000, "200 levels"),
        (b'[{"role": "user", "content": ' + b"[" * 300 + b"]" * 300 + b"}]", "200 levels"),
        (b'{"a":' * 100_000, "200 levels"),
        (gzip.compress(b" " * 10_000_000), "250 times"),
        (b'{"a": "' + b"x" * 9_000_000, "1 MB"),
        (b'[\n{"a": "' + b"x" * 9_000_000, "1 MB"),
    ],
    ids=["array", "item", "object", "gzip", "line", "document"],
)
def test_input_past_a_limit_is_refused_by_name(tmp_path, monkeypatch, data, limit):
    monkeypatch.setattr(json_stream, "MAX_RECORD_MEGABYTES", 1 if limit == "1 MB" else 256)
    (tmp_path / "x").write_bytes(data)
    with pytest.raises(UsageError, match=limit):
        read(tmp_path / "x")


@pytest.mark.parametrize("lines", [True, False])
def test_half_characters_and_nan_are_read(tmp_path, lines):
    usage = {"prompt_tokens": float("nan"), "cost": float("inf")}
    run = [said("user", "\ud83d \\ud83d 😀"), said("assistant", "Hi", usage=usage)]
    asked, reply = read_one(tmp_path, run, lines).steps
    assert (asked.text, reply.input_tokens, reply.cost) == ("\ufffd \\ud83d 😀", None, None)


@pytest.mark.parametrize("lines", [True, False])
def test_memory_does_not_grow_with_a_data_set(tmp_path, monkeypatch, lines):
    monkeypatch.setattr(json_stream, "WINDOW", 100_000)
    rows = [{"id": number, "messages": [said("user", "x" * 20_000)]} for number in range(400)]
    path, progress = write(tmp_path / "rows.json", rows, lines), []
    tracemalloc.start()
    count = sum(1 for _ in read_traces([path], print, lambda *told: progress.append(told)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    size = path.stat().st_size
    assert count == 400 and peak < size / 4
    assert progress == sorted(progress) and progress[0][0] < size == progress[-1][0]


def test_a_reader_of_graphs_takes_its_files(tmp_path):
    class Quads(list):
        def claims(self, path, head):
            return head.startswith(b"<urn:")

        def read(self, path, stream):
            self.append(stream.read())

    (tmp_path / "g.gz").write_bytes(gzip.compress("<urn:a>".encode("utf-16")))
    paths, quads = [write(tmp_path / "a.json", samples.openai()), tmp_path / "g.gz"], Quads()
    assert len(list(read_traces(paths, print, graphs=quads))) == 1
    assert quads == [b"<urn:a>"]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.parametrize("sample", [s for s in ALL if s not in (samples.otlp, samples.jaeger)])
def test_a_field_that_no_reader_knows_is_kept(tmp_path, sample):
    value = json.loads(json.dumps(sample()))
    holders = {id(holder): holder for holder, _ in places(value) if isinstance(holder, dict)}
    marked = {f"<mark {number}>": holder for number, holder in enumerate(holders.values())}
    for mark, holder in marked.items():
        holder["novel"] = mark
    shown = repr(read_one(tmp_path, value))
    # A running count of tokens gives way to the next one.
    lost = [h for mark, h in marked.items() if mark not in shown and "input_tokens" not in h]
    # OpenHands copies a whole response onto each of its calls. The first copy is the one kept.
    if sample is samples.openhands:
        copy = [holder for holder, _ in places(value[4]["tool_call_metadata"]["model_response"])]
        lost = [holder for holder in lost if not any(holder is each for each in copy)]
    assert lost == []


ODD = (
    *(None, True, -1, 0, 10**30, 1.5, float("nan"), float("inf"), "", "\ud800", "²", "{", "tool"),
    *("9999-12-31T23:59:59-23:00", [], [None], [[]], [{}], {}, {"type": []}, [{"type": {}}]),
)


def mutated(sample, chance):
    value = sample()
    for _ in range(chance.randint(1, 4)):
        spots = list(places(value)) or [([0], 0)]
        (holder, key), (other, name) = chance.choice(spots), chance.choice(spots)
        if chance.random() < 0.2:
            del holder[key]
        else:
            new = other[name] if chance.random() < 0.2 else chance.choice(ODD)
            holder[key] = json.loads(json.dumps(new))
    return value


def assert_well_typed(trace):
    assert trace.key and {type(trace.key), type(trace.goal), type(trace.workspace)} == {str}
    for step in trace.steps:
        assert {type(step.text), type(step.reasoning)} == {str}
        assert {type(step.input_tokens), type(step.output_tokens)} <= {int, type(None)}
        assert step.cost is None or 0 <= step.cost < float("inf")
        for action in step.actions:
            assert type(action.tool) is str and isinstance(action.result, str | None)
            assert type(action.exit_code) in (int, type(None))
            json.dumps([action.arguments, action.extra], ensure_ascii=False).encode()
    json.dumps([trace.extra, [(s.text, s.extra) for s in trace.steps]], ensure_ascii=False).encode()


@pytest.mark.parametrize("sample", ALL)
def test_no_mutation_crashes_a_reader(tmp_path, sample):
    chance = random.Random(sample.__name__)
    path = write(tmp_path / "runs.jsonl", [mutated(sample, chance) for _ in range(100)], True)
    path.write_text(json.dumps(sample()) + "\n" + path.read_text())
    traces, problems = read(path)
    assert traces and not [problem for problem in problems if "fault in Woodox" in problem]
    for trace in traces:
        assert_well_typed(trace)
