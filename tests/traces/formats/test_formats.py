import json
from datetime import UTC, datetime

import pytest
from traces.formats import samples
from traces.formats.samples import (
    actions,
    claude_line,
    codex_count,
    codex_line,
    codex_said,
    outcomes,
    read,
    read_one,
    replies,
    said,
    span,
    tokens,
    write,
)

from woodox.traces.formats.exit_codes import exit_code_in


def test_a_call_id_used_several_times_gets_each_of_its_results(tmp_path):
    trace = read_one(tmp_path, samples.openai())
    assert outcomes(trace) == [
        ("find", "first", None),
        ("find", "Error: none", 1),
        ("book", "booked", None),
    ]
    assert [step.index for step in trace.steps] == [0, 1, 2, 5, 7]
    assert (trace.goal, actions(trace)[1].arguments) == ("Book a café ☕", {"q": "b"})


def test_anthropic_blocks_and_cached_tokens(tmp_path):
    trace = read_one(tmp_path, samples.anthropic())
    assert [step.role for step in trace.steps] == ["system", "user", "model"]
    assert outcomes(trace) == [("bash", "no rule", 1)]
    assert tokens(trace) == [(12, 3)]
    assert (trace.steps[2].reasoning, trace.steps[2].model) == ("Hm.", "m")


@pytest.mark.parametrize("spelt", [float, str])
@pytest.mark.parametrize("sample", [samples.anthropic, samples.openhands])
def test_whole_numbers_may_be_spelt_as_a_data_frame_saves_them(tmp_path, sample, spelt):
    plain = read_one(tmp_path, sample())
    other = read_one(tmp_path, json.loads(json.dumps(sample()), parse_int=spelt))
    assert (tokens(other), outcomes(other)) == (tokens(plain), outcomes(plain))


def test_atif_does_not_count_copied_context(tmp_path):
    trace = read_one(tmp_path, samples.atif())
    assert [(step.text, step.cost, step.model) for step in replies(trace)] == [
        ("Looking", 0.5, "m")
    ]
    assert (trace.goal, outcomes(trace)) == ("List", [("bash", "a.py", 2)])


def test_atif_sub_agents_know_their_parent_whether_embedded_or_in_a_file(tmp_path):
    parent = samples.atif() | {"subagent_trajectories": [samples.atif() | {"trajectory_id": "in"}]}
    reference = {"subagent_trajectory_ref": [{"trajectory_path": "run.a.json"}]}
    parent["steps"].append({"source": "system", "observation": {"results": [reference]}})
    write(tmp_path / "run.json", parent)
    write(tmp_path / "run.a.json", samples.atif() | {"session_id": "other"})
    traces, _ = read(tmp_path)
    assert [trace.parent for trace in traces] == [None, traces[0].key, traces[0].key]
    assert len({trace.key for trace in traces}) == 3


def test_claude_code_counts_a_response_once_however_many_lines_it_has(tmp_path):
    lines = samples.claude_code()
    trace = read_one(tmp_path, lines + lines[-2:], lines=True)
    assert tokens(trace) == [(21, 40)]
    assert outcomes(trace) == [("Bash", "a.py", 0), ("Bash", "Exit code 2\nboom", 2)]
    assert (trace.key, trace.goal, trace.workspace) == ("s1", "Run the tests", "/w")


@pytest.mark.parametrize("names", [{"agentId": "a1"}, {}])
def test_a_claude_code_sub_agent_is_a_run_of_its_own(tmp_path, names):
    side = [claude_line(20, "user", "Look"), claude_line(21, "assistant", "Seen", id="x")]
    side[0]["parentUuid"] = None
    side = [line | {"isSidechain": True} | names for line in side]
    (main, inline), _ = read(write(tmp_path / "s1.jsonl", samples.claude_code() + side, lines=True))
    apart = read_one(tmp_path, side, lines=True)
    assert (len(replies(main)), inline.goal, inline.parent) == (1, "Look", "s1")
    assert apart.key == inline.key != main.key


def test_a_resumed_claude_code_session_has_the_keys_of_the_steps_that_it_copied(tmp_path):
    first = read_one(tmp_path, samples.claude_code(), lines=True)
    summary = claude_line(7, "user", "So far…", "s2") | {"isCompactSummary": True}
    resumed = read_one(tmp_path, [*samples.claude_code(), summary], lines=True)
    assert (resumed.key, resumed.parent, resumed.steps[-1].role) == ("s2", "s1", "system")
    assert [step.key for step in resumed.steps[:-1]] == [step.key for step in first.steps]
    assert all(step.key for step in first.steps)


def test_sessions_joined_end_to_end_stay_apart(tmp_path):
    joined = [*samples.claude_code(), claude_line(0, "user", "Next", "s2")]
    rollouts = [*samples.codex(), codex_line("session_meta", id="next"), codex_said("user", "Hi")]
    traces, _ = read(write(tmp_path / "a", joined, True), write(tmp_path / "b", rollouts, True))
    assert [trace.key for trace in traces] == ["s1", "s2", "parent", "next"]
    assert not any(trace.parent for trace in traces)


def test_codex_totals_become_each_replys_own_tokens(tmp_path):
    trace = read_one(tmp_path, samples.codex(), lines=True)
    assert tokens(trace) == [(100, 10), (150, 5)]
    assert [(action.tool, action.exit_code) for action in actions(trace)] == [
        ("exec_command", 3),
        ("apply_patch", 0),
    ]
    assert (trace.goal, replies(trace)[0].reasoning, replies(trace)[0].model) == (
        "Fix it",
        "Hm.",
        "m",
    )


def test_codex_counts_that_come_before_their_replies(tmp_path):
    lines = [codex_line("session_meta", id="s")]
    for total in (10, 30):
        lines += [codex_said("user", "Hi"), codex_count(total, 1), codex_said("assistant", "Hello")]
    assert tokens(read_one(tmp_path, lines, lines=True)) == [(10, 1), (20, 0)]


def test_a_codex_fork_shares_keys_with_its_parent_and_a_stranger_does_not(tmp_path):
    parent = read_one(tmp_path, samples.codex(), lines=True)
    replayed = [line | {"timestamp": "2027-01-01T00:00:00Z"} for line in samples.codex()]
    header = codex_line("session_meta", id="fork", forked_from_id="parent")
    own = [codex_said("assistant", "Done"), codex_count(300, 20)]
    fork = read_one(tmp_path, [header, *replayed, *own], lines=True)
    stranger = read_one(tmp_path, [codex_line("session_meta", id="x"), *replayed[1:]], lines=True)
    keys = [step.key for step in parent.steps]
    assert (fork.key, fork.parent, tokens(fork)[-1]) == ("fork", "parent", (50, 5))
    assert [step.key for step in fork.steps[:-1]] == keys
    assert not {step.key for step in stranger.steps} & set(keys)


def test_early_codex_rollouts_wrap_nothing(tmp_path):
    items = [line["payload"] for line in samples.codex() if line["type"] == "response_item"]
    header = {"id": "old", "timestamp": samples.AT, "instructions": None}
    trace = read_one(tmp_path, [header, {"record_type": "state"}, *items], lines=True)
    assert (trace.format, trace.key, len(replies(trace))) == ("codex", "old", 2)


def test_swe_agent_counts_neither_its_history_nor_a_demonstration(tmp_path):
    trace = read_one(tmp_path, samples.swe_agent())
    assert outcomes(trace) == [("open", "1: pass", None), ("bash", "ok", None)]
    assert (trace.goal, actions(trace)[1].arguments) == ("It breaks", {"command": "pytest"})
    assert [(step.index, step.cost) for step in replies(trace)] == [(0, 0.25), (1, None)]


def test_swe_agent_with_only_a_history(tmp_path):
    trace = read_one(tmp_path, {"history": samples.swe_agent()["history"]})
    assert (trace.format, outcomes(trace)) == ("swe-agent", [("open", "1: pass\nbash-$", None)])


def test_mini_swe_agent_runs_only_a_reply_with_one_block(tmp_path):
    for value in (samples.mini_1(), samples.mini_1()["messages"]):
        trace = read_one(tmp_path, value)
        assert [(a.arguments, a.exit_code) for a in actions(trace)] == [({"command": "pytest"}, 1)]
        assert (trace.goal, len(replies(trace))) == ("It breaks", 2)


def test_mini_swe_agent_2_with_tool_calls_and_responses(tmp_path):
    trace = read_one(tmp_path, samples.mini_2())
    assert outcomes(trace) == [("bash", "gone", 2), ("bash", "the diff", None)]
    assert tokens(trace) == [(None, None), (8, 2), (5, 1)]
    assert [step.cost for step in replies(trace)] == [0.25, 0.5, None]


def test_openhands_as_a_list_and_as_a_folder(tmp_path):
    for event in samples.openhands():
        write(tmp_path / "events" / f"{event['id']}.json", event)
    [from_folder], problems = read(tmp_path)
    trace = read_one(tmp_path, samples.openhands())
    assert (from_folder.key, from_folder.steps, problems) == (trace.key, trace.steps, [])
    assert outcomes(trace) == [("execute_bash", "out", 0), ("execute_bash", "out", 2)]
    assert tokens(trace) == [(9, 4), (None, None)]
    assert trace.steps[0].at == datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC)


def test_an_sdk_folder_takes_its_usage_from_the_state_beside_it(tmp_path):
    for number, event in enumerate(samples.openhands_sdk()):
        write(tmp_path / "events" / f"event-{number:05}-{event['id']}.json", event)
    usage = {"response_id": "r", "model": "m", "prompt_tokens": 7, "completion_tokens": 2}
    stats = {"usage_to_metrics": {"agent": {"token_usages": [usage], "costs": [{"cost": 0.5}]}}}
    write(tmp_path / "base_state.json", {"stats": stats})
    [trace], problems = read(tmp_path)
    assert outcomes(trace) == [("terminal", "out", 4), ("terminal", "No", 1)]
    assert (tokens(trace), replies(trace)[0].cost, problems) == ([(7, 2)], 0.5, [])


def test_numbered_files_that_are_not_events_are_runs_of_their_own(tmp_path):
    for number in (1, 2):
        write(tmp_path / f"{number}.json", samples.who_and_when() | {"question_ID": number})
    assert len({trace.key for trace in read(tmp_path)[0]}) == 2


@pytest.mark.parametrize(
    ("value", "lines"),
    [
        (samples.spans(), False),
        (samples.spans(), True),
        ({"spans": samples.spans()}, False),
        (samples.otlp(), False),
        (samples.otlp(None, "batches", "instrumentationLibrarySpans"), False),
        ({"trace": samples.otlp()}, False),
        ([samples.otlp([each]) for each in samples.spans() * 2], True),
        (samples.jaeger(), False),
    ],
)
def test_spans_give_the_same_run_in_every_envelope(tmp_path, value, lines):
    trace = read_one(tmp_path, value, lines)
    assert [(step.role, step.text) for step in trace.steps] == [
        ("user", "Weather?"),
        ("model", ""),
        ("model", "Unknown."),
    ]
    assert (trace.key, trace.agent, tokens(trace)) == ("ab" * 16, "scout", [(10, None), (30, None)])
    assert outcomes(trace) == [("look", "timeout", 1)]
    assert trace.steps[1].actions[0].arguments == {"city": "Oslo"}


def test_spans_of_one_run_may_lie_in_several_files_or_be_printed_one_after_another(tmp_path):
    write(tmp_path / "a.json", samples.spans()[:3])
    (tmp_path / "b.log").write_text("\n".join(json.dumps(s, indent=4) for s in samples.spans()[3:]))
    [trace], _ = read(tmp_path)
    assert len(replies(trace)) == 2


def test_a_model_call_inside_a_tool_is_not_one_with_the_call_around_it(tmp_path):
    kinds = enumerate(("LLM", "TOOL", "LLM"), 1)
    nested = [span(n, n - 1, "s", {"openinference.span.kind": kind}) for n, kind in kinds]
    assert len(replies(read_one(tmp_path, nested))) == 2


def test_messages_as_span_events_and_as_openinference_attributes(tmp_path):
    events = [
        {"name": "gen_ai.user.message", "attributes": {"content": '[{"text": "Hi"}]'}},
        {"name": "gen_ai.choice", "attributes": {"message": '[{"text": "Hello"}]'}},
    ]
    flattened = {
        "openinference.span.kind": "LLM",
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.content": "Hi",
        "llm.output_messages.0.message.contents.0.message_content.text": "Hello",
    }
    as_events = span(1, None, "chat", {"gen_ai.operation.name": "chat"}, events=events)
    for each in (as_events, span(1, None, "llm", flattened)):
        assert [step.text for step in read_one(tmp_path, [each]).steps] == ["Hi", "Hello"]


def test_a_multi_agent_history_names_its_speakers_and_hides_its_answer(tmp_path):
    trace = read_one(tmp_path, samples.who_and_when())
    assert [(step.role, step.agent) for step in trace.steps] == [
        ("user", "human"),
        ("model", "Orchestrator"),
        ("model", "Coder"),
        ("tool", "ComputerTerminal"),
    ]
    assert [(a.arguments, a.exit_code) for a in actions(trace)] == [({"command": "wc -l a"}, 1)]
    assert (trace.succeeded, trace.extra["ground_truth"]) == (False, "XLII")
    assert "XLII" not in repr((trace.steps, trace.goal))


@pytest.mark.parametrize(
    ("label", "succeeded"),
    [
        ({"reward": 1.0}, True),
        ({"reward": 0.5}, False),
        ({"resolved": "False"}, False),
        ({"report": {"resolved": True}}, True),
        ({"score": 7}, None),
    ],
)
def test_a_rows_label(tmp_path, label, succeeded):
    for run in (samples.openai(), json.dumps(samples.openai()), samples.mini_1(), samples.spans()):
        assert read_one(tmp_path, [{"trajectory": run} | label], True).succeeded is succeeded


@pytest.mark.parametrize(
    ("result", "code"),
    [
        ("<returncode>-9</returncode>", -9),
        ('{\n  "returncode": 3,\n  "output": ""}', 3),
        ("Exit code: 1\nWall time: 0 seconds", 1),
        ("Chunk ID: a\nWall time: 1 seconds\nProcess exited with code 2\nOutput:", 2),
        ("done\n[The command completed with exit code 0.]", 0),
        ("The manual says:\nExit code: 1 means failure", None),
        ("Chunk ID: a\nProcess running\nOutput:\nProcess exited with code 2", None),
    ],
)
def test_exit_codes_in_text(result, code):
    assert exit_code_in(result) == code


def test_names_on_an_ordinary_chat_do_not_make_its_user_a_model(tmp_path):
    chat = [said("user", "Hi", name="ann"), said("assistant", "Hello", name="bot")]
    assert [step.role for step in read_one(tmp_path, chat).steps] == ["user", "model"]
