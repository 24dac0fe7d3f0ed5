"""The settings that bound what an agent may do."""

from contextlib import suppress
from datetime import date, datetime, time
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from woodox.settings.kinds import Folder, Many, Words

Discipline = Literal["reproduce", "read-first", "find-cause"]
Rigour = Literal["advise", "strict", "off"]
_LONGEST_ARTICLE = 500


def _folded(word: Any) -> Any:
    return word.strip().lower().replace("_", "-").replace(" ", "-") if type(word) is str else word


def _glob(given: str) -> str:
    glob = given.strip().replace("\\", "/")
    path = glob.removeprefix("!")
    if path.startswith(("/", "~")) or ".." in path.split("/") or not path:
        raise ValueError("give a path or a glob within the workspace, such as src/ or '*.py'")
    if "{" in path and "," in path:
        raise ValueError("braces are not expanded, so give each glob by itself")
    return glob


def _moment(given: Any) -> datetime:
    """A time alone is today's, and one without a zone is local."""
    if isinstance(given, str) and ":" in given:
        text = given.strip().upper()
        for read in (datetime.fromisoformat, lambda text: time.fromisoformat(text.zfill(5))):
            with suppress(ValueError):
                given = read(text)
                break
    if isinstance(given, time):
        given = datetime.combine(date.today(), given)
    if isinstance(given, datetime):
        with suppress(OverflowError):
            return given.astimezone()
    raise ValueError("give a time such as 17:30, or 2030-01-31T17:30+01:00")


def _article(text: str) -> str:
    if len(text := " ".join(text.split())) > _LONGEST_ARTICLE:
        raise ValueError(f"it goes into every prompt, so keep it to {_LONGEST_ARTICLE} characters")
    return text


def _by_discipline(given: Any) -> dict[str, Any]:
    if not isinstance(given, dict):
        entries = given if isinstance(given, list | tuple) else [given]
        pairs = (each.rpartition("=") for entry in entries for each in str(entry).split(","))
        given = {name or "all": rigour for name, _, rigour in pairs}
    table = {_folded(name): _folded(rigour) for name, rigour in given.items()}
    names, rigours = get_args(Discipline), get_args(Rigour)
    if table.keys() - {*names, "all"} or any(value not in rigours for value in table.values()):
        raise ValueError(
            f"give {'|'.join(rigours)}, or NAME= and one of those. The names: {', '.join(names)}"
        )
    return dict.fromkeys(names, table.pop("all")) | table if "all" in table else table


class GovernanceSettings(BaseModel):
    access: Annotated[Literal["read-only", "read-write"], BeforeValidator(_folded)] | None = None
    scope: Many[Annotated[Words, AfterValidator(_glob)]] = ()
    forbid: Many[Annotated[Words, AfterValidator(str.strip)]] = ()
    deadline: Annotated[datetime, BeforeValidator(_moment)] | None = None
    article: Annotated[Many[Annotated[Words, AfterValidator(_article)]], Field(max_length=50)] = ()
    methodology: Annotated[dict[Discipline, Rigour], BeforeValidator(_by_discipline)] = {}
    shapes: Folder | None = None
    allow: Many[Words] = ()
    deny: Many[Words] = ()
    ask: Many[Words] = ()
