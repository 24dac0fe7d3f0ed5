"""The view of one task as a single HTML file, which asks nothing of any server."""

import gzip
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

import msgspec
from jinja2 import Environment, StrictUndefined

from woodox.errors import WoodoxError
from woodox.memory.blackboard import resolve_task
from woodox.memory.log import Log
from woodox.memory.store import Store
from woodox.ontology.nodes import now
from woodox.ontology.terms import Document
from woodox.serve.console import files
from woodox.serve.console.report_contents import read_contents
from woodox.serve.console.report_file import OPENING, Report
from woodox.text import clip, inert, one_line

_TEMPLATE = Path(__file__).with_name("report.html.jinja")


def make_report(log: Log, store: Store, name: str) -> Report:
    task = resolve_task(log, name)
    script, style, licences = map(_built, ("report.js", "report.css", "licences.txt"))
    outline, details = read_contents(store, log, task)
    pages = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    pages.filters |= {"one_line": one_line, "clip": clip, "inert": inert}
    page = pages.from_string(_TEMPLATE.read_text("utf-8")).render(
        opening=OPENING,
        policy=_policy(script, style),
        script=script,
        style=style,
        licences=licences,
        task=outline["overview"],
        audit=outline["review"] and outline["review"]["audit"],
        outline=_packed(outline | {"written_at": now()}),
        details=_packed(details),
    )
    return Report(task, page.encode(), outline["shortened"])


def _built(name: str) -> str:
    try:
        return (files.STATIC / "report" / name).read_text("utf-8")
    except FileNotFoundError:
        raise WoodoxError(f"A report is made with the console. {files.HOW_TO_BUILD}") from None


def _policy(script: str, style: str) -> str:
    own = {"script": script, "style": style}
    hashes = (f"{kind}-src 'sha256-{_digest(text)}'" for kind, text in own.items())
    return "; ".join([*files.STRICT, *hashes, "font-src data:", "img-src data:"])


def _digest(text: str) -> str:
    return b64encode(sha256(text.encode()).digest()).decode()


def _packed(document: Document) -> str:
    """Base64 has no character that could end the element that holds it."""
    return b64encode(gzip.compress(msgspec.json.encode(document), 6, mtime=0)).decode()
