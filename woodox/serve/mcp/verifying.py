"""The tools of verify-before-assertion, and the two that stand behind it."""

from typing import Annotated, Any

from pydantic import AliasChoices, Field

from woodox.serve.mcp.tool import Call, Result, Tool
from woodox.validator.assertions.report import Report
from woodox.validator.assertions.request import AssertionType
from woodox.validator.verdict import WITHHELD

Member = Annotated[
    str,
    Field(
        description="Whose rules apply. `knowledge`: answers from documents, no medical advice. "
        "`workflow`: git operations and versions. `research`: sources, figures and forecasts. "
        "The operator may have added others."
    ),
]


class VerifyAssertion(Tool):
    """Check a statement or an intended action against a team member's rules, before you say or do
    it. Rules catch claims that no tool call backs, git operations that the repository's state
    does not allow, unregistered sources and medical advice. Returns `passed`, an `outcome` (pass;
    warn: go on, and mention the `reason`; reject: do not say or do it) and `recommendations`.
    The ruling is logged. It does not look up whether the statement is true."""

    scope = "run"
    member_id: Member
    assertion_type: AssertionType
    """A `fact` states something, an `action` is to be done or reported, and a `communication`
    is a message to others."""
    content: str
    """The exact words, in English or Chinese."""
    tool_call: dict[str, Any] | str | None = None
    """The call that backs it: a tool's name, or {"name", "arguments", "result"}."""
    workspace: str | None = None
    """The repository, for git's checks. Default: the server's first root folder."""

    def work(self, call: Call) -> Result:
        return call.backing.checks.assertion(dict(self)).to_dict()


class _OverRulings(Tool):
    scope = "read"
    days: float | None = Field(None, gt=0, le=1e6)
    """Only the last so many days. Default: all time."""
    member_id: str | None = None
    """Only this member's. Default: everyone's."""


class VerificationStats(_OverRulings):
    """Count the rulings that `verify_assertion`, `ask` and `search_knowledge` have logged.
    Returns `total`, `pass`, `warn`, `reject` and `pass_rate`, also by member and by type."""

    def work(self, call: Call) -> Result:
        return call.backing.checks.statistics(self.days, self.member_id or None)


class VerificationLog(_OverRulings):
    """List logged rulings on assertions, newest first, to see what was rejected and why.
    Returns `rulings` and the `total` that match."""

    limit: int = Field(20, ge=1, le=1000)
    offset: int = Field(0, ge=0)
    """How many of the newest to pass over."""

    def work(self, call: Call) -> Result:
        reports = call.backing.checks.rulings(self.days, self.member_id or None)
        page = reports[self.offset : self.offset + self.limit]
        return {"rulings": [report.to_dict() for report in page], "total": len(reports)}


class Ask(Tool):
    """Ask the server's own language model a question, and get a checked answer. It draws on the
    operator's knowledge base and your `evidence`. Its claims are checked, it is rewritten if one
    is false, and it is withheld if it stays false or breaks the member's rules. Returns `output`,
    a `decision` (PASS; REWRITE: delivered with doubts; BLOCK: withheld), `claims` (each supported,
    contradicted or unverifiable), the member's `guard` ruling and a `session_id`."""

    scope = "run"
    input: str = Field(validation_alias=AliasChoices("input", "question", "query"))
    """The question."""
    member_id: Member = "knowledge"
    evidence: list[str] | None = None
    """Texts that the answer should rest on."""
    session_id: str | None = None
    """From an earlier answer, to go on with that conversation."""

    async def run(self, call: Call) -> Result:
        return await call.backing.answers.lane.run(self.work, call)

    def work(self, call: Call) -> Result:
        asked = self.member_id, self.input, self.session_id, self.evidence or []
        reply = call.backing.members.ask(call.caller, *asked)
        verdict, goes_out = reply.answer.verdict, reply.may_go_out
        return {
            "output": reply.answer.output if goes_out else WITHHELD,
            "decision": verdict.decision if goes_out else "BLOCK",
            "hri_score": verdict.hri,
            "claims": verdict.claims if goes_out else [],
            "sources": reply.sources,
            "guard": reply.ruling and _in_brief(reply.ruling),
            "session_id": reply.answer.session,
        }


class SearchKnowledge(Tool):
    """Search the operator's knowledge base, a folder of documents, by words. If there is none, it
    searches earlier tasks. The search and each passage must pass the member's rules. Returns
    `passages` (each a `source` and a `text`, best first), the `guard` ruling on the search, and
    why any passage was `withheld`."""

    scope = "run"
    query: str = Field(min_length=1, max_length=2000)
    """Words that the passage would hold. Synonyms are not found."""
    member_id: Member = "knowledge"
    limit: int = Field(5, ge=1, le=20)

    async def run(self, call: Call) -> Result:
        return await call.backing.checks.lane.run(self.work, call)

    def work(self, call: Call) -> Result:
        found = call.backing.members.search(self.member_id, self.query, self.limit)
        return {
            "passages": found.passages,
            "guard": _in_brief(found.ruling),
            "withheld": [*map(_in_brief, found.withheld)],
            "notes": found.notes,
        }


def _in_brief(ruling: Report) -> Result:
    shown = ("passed", "outcome", "reason", "recommendations", "iri")
    return {name: getattr(ruling, name) for name in shown}
