"""The tools that read history."""

import json
from asyncio import wrap_future

from anyio import to_thread
from pydantic import AliasChoices, Field

from woodox.memory.blackboard import python_value
from woodox.serve.mcp.tool import Call, Result, Tool
from woodox.service.sparql.wire import Reply


class Query(Tool):
    """Run a read-only SPARQL 1.1 query over the record of every task, to count, compare or list.
    The prefixes wx:, prov:, rdf:, rdfs: and xsd: are declared. The classes are wx:Task (wx:goal,
    wx:summary, wx:status, wx:level, wx:createdAt), wx:ModelCall (wx:role, wx:model,
    wx:inputTokens, wx:outputTokens), wx:ToolCall (wx:tool, wx:exitCode), wx:Claim (wx:text,
    wx:verdict, wx:evidence) and wx:Verdict (wx:decision, wx:hri), each linked to its task by
    wx:task. Example: SELECT ?task ?summary WHERE { ?task a wx:Task ; wx:status "completed" ;
    wx:summary ?summary } LIMIT 10. SELECT returns `rows` and their `total`, ASK `boolean`, and
    CONSTRUCT or DESCRIBE `turtle`."""

    scope = "read"
    query: str = Field(validation_alias=AliasChoices("query", "sparql"))
    """SPARQL, or the name of a saved query, such as recent-tasks, contradicted-claims,
    failing-tools, files-changed-most or who-changed."""
    values: dict[str, str] | None = None
    """Strings or IRIs for selected variables, such as {"path": "src/app.py"}."""
    limit: int = Field(100, ge=1, le=1000)
    """The most rows to return."""

    async def run(self, call: Call) -> Result:
        reply = await wrap_future(call.backing.queries.submit(self.query, values=self.values))
        return await to_thread.run_sync(self._in_rows, reply)

    def _in_rows(self, reply: Reply) -> Result:
        if "json" not in reply.media_type:
            return {"turtle": reply.body.decode()}
        if "boolean" in (results := json.loads(reply.body)):
            return {"boolean": results["boolean"]}
        found = results["results"]["bindings"]
        rows = [{name: python_value(t) for name, t in row.items()} for row in found[: self.limit]]
        cut = {"truncated": True} if len(found) > len(rows) else {}
        return {"columns": results["head"]["vars"], "rows": rows, "total": len(found), **cut}


class Recall(Tool):
    """Search the memory of earlier tasks: their goals, answers, commands and output. Use it to
    learn whether an error was met before, or how something was done. Words give the best few
    passages, each with an id that begins with urn:woodox:. Such an id gives that whole record,
    a page at a time. Returns `text`."""

    scope = "read"
    query: str = Field(min_length=1, max_length=2000)
    """Words to find, or an id. Add #L200 to an id to start at that line."""

    def work(self, call: Call) -> Result:
        return {"text": call.backing.library.recall(self.query)}
