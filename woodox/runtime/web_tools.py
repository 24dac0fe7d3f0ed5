"""`web_search` and `fetch`, which Do has once the network is allowed."""

from functools import partial

from woodox.agents.conversation import result_limit
from woodox.errors import ToolError
from woodox.runtime.toolbox import Functions, ToolContext
from woodox.validator.sources.documents import html_text
from woodox.validator.sources.web import engine_named, search_for

# For the URL above a page, and the line below it.
_MARGIN = 400


def web_tools(context: ToolContext) -> Functions:
    kit, settings = context.equipment, context.equipment.settings
    if not settings.allow_network:
        return []
    from woodox.tools.web.tools import SECONDS, WebTools

    room = result_limit(settings.context_tokens or kit.models["do"].context_tokens, "fetch")
    web = WebTools(
        secrets=context.secrets,
        poll=context.monitor.poll,
        seconds=settings.tool_timeout or SECONDS,
        page_size=max(room - _MARGIN, _MARGIN),
        html_text=html_text,
        search=partial(_search, settings.search),
    )
    # Users had tools of these names before Woodox did, and keep them.
    taken = {tool.name for tool in kit.tools}
    return [each for each in (web.web_search, web.fetch) if each.__name__ not in taken]


def _search(engine: str | None, query: str) -> list[str]:
    if engine is None:
        raise ToolError("No search engine is set: the user must give --search. fetch needs none.")
    found = search_for(query, engine_named(engine))
    if found.down:
        raise ToolError(found.down[0])
    return [source.text for source in found.sources]
