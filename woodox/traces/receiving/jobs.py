"""What a server has another process do. Only that process pays for the imports."""

from typing import Any

from woodox.memory.log import Log
from woodox.traces.receiving.receipts import Rejected, Taken


def take_spans(log: Log, sender: str, body: bytes, is_json: bool, silence: float) -> Rejected:
    from woodox.traces.receiving import spans

    return spans.take_spans(log, sender, body, is_json, silence)


def settle_due(log: Log, silence: float) -> None:
    from woodox.traces.receiving import spans

    spans.settle_due(log, silence)


def take_task(log: Log, pusher: str, body: bytes) -> Taken:
    from woodox.traces.receiving import pushed

    return pushed.take_task(log, pusher, body)


def export(log: Log, task: str, form: str, with_graph: bool) -> str:
    from woodox.traces.export import writing

    return writing.export(log, task, form, with_graph=with_graph)


def audit(log: Log, task: str, keep: bool) -> dict[str, Any]:
    from woodox.traces.audit.stored import audit_and_keep, audit_subject
    from woodox.traces.recorded import trace_of

    return (audit_and_keep if keep else audit_subject)(log, trace_of(log, task)).to_dict()


def diagnosis(log: Log, task: str) -> dict[str, Any]:
    from woodox.traces.diagnosis.own import diagnosis_of
    from woodox.traces.recorded import trace_of

    return diagnosis_of(log, trace_of(log, task))
