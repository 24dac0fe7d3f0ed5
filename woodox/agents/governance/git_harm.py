"""Commands that would destroy the user's history or uncommitted work. The task's own may go."""

import posixpath
import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from itertools import takewhile

from woodox.agents.governance.repository import Repository
from woodox.text import listed
from woodox.tools.shell_words import Command

_TAKES_A_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "-e", "--exclude", "--source", "--onto")
_REDIRECT = re.compile(r"\d?[<>]|&>")
# A rewrite that the reflog can undo is in order if it is the task.
_ASKED = re.compile(
    r"(?i)\b(?:amend|rebas|squash|reword|fixup|uncommit)|变基|(?:合并|压缩|撤销|修改|回退).{0,12}提交"
    r"|\b(?:undo|drop|delete|remove|split|reset|fix|clean up)\b.{0,40}\b(?:commit|branch|stash)"
    r"|删除.{0,20}分支"
)
_NEGATED = re.compile(r"(?i)(?:n't|\bnot\b|\bnever\b|\bwithout\b|不要|别|禁止)[^.;。；\n]*")


class GitHarm:
    """Reads the commands of one line, in order."""

    def __init__(self, repository: Repository, goal: str, homes: Collection[str]) -> None:
        """`homes` are the full paths under which the workspace is known."""
        self._repository, self._goal, self._homes = repository, goal, homes
        self._folder = "."
        self._made: set[str] = set()

    def done_by(self, command: Command) -> str | None:
        program, *rest = command
        words = list(takewhile(lambda word: not _REDIRECT.match(word), filter(None, rest)))
        if program in ("cd", "pushd"):
            self._folder = self._place(words[-1] if words else "~")
        elif program in ("rm", "mv", "shred") or (program == "find" and "-delete" in words):
            return self._removal(program, words)
        elif program == "git":
            here = self._folder
            if "-C" in words[:1]:
                self._folder = self._place(words[1] if words[1:] else ".")
            harm, self._folder = self._git(*_split(words)), here
            return harm
        return None

    def _place(self, path: str) -> str:
        """From the workspace. It begins with / or .. if it lies elsewhere, or nobody can tell."""
        for home in (*self._homes, "$PWD"):
            if f"{path}/".startswith(f"{home}/"):
                start = self._folder if home == "$PWD" else "."
                return posixpath.normpath(start + path[len(home) :])
        is_unknown = path.startswith(("$", "~"))
        return "/" if is_unknown else posixpath.normpath(posixpath.join(self._folder, path))

    def _removal(self, program: str, words: list[str]) -> str | None:
        named = [word for word in words if not word.startswith("-")]
        for word in {"mv": named[:-1], "find": words[:1]}.get(program, named):
            top, *below = (path := self._place(word)).split("/")
            is_git = top.startswith(".") and top != ".." and fnmatchcase(".git", top)
            is_history = is_git and (not below or below[0] in ("objects", "refs", "logs", "*"))
            is_all = path == "." and program != "find"
            is_lock = any(
                each.endswith(".lock") for each in (words if program == "find" else [word])
            )
            if (is_history or is_all) and not is_lock and self._has("--all"):
                return "This removes the repository."
        return None

    def _git(self, verb: str, options: set[str], named: list[str]) -> str | None:
        if options & {"--dry-run", "--help"} or ("-n" in options and verb in ("push", "clean")):
            return None
        if verb == "push":
            is_forced = options & {"-f", "--force", "--force-with-lease", "--mirror", "--prune"}
            removes = options & {"-d", "--delete"} or any(name[0] in "+:" for name in named)
            return "This overwrites a remote's history." if is_forced or removes else None
        if self._folder.startswith(("/", "..")):
            return None
        purges = (
            verb in ("filter-branch", "filter-repo")
            or (verb == "reflog" and named[:1] in (["expire"], ["delete"]))
            or (verb == "update-ref" and "-d" in options)
        )
        if purges and self._has("--all"):
            return "This removes history for good."
        if lost := self._discarded(verb, options, named):
            return (
                f"This discards uncommitted work in {listed(lost)}. "
                "To take back a change of your own, edit the file."
            )
        if self._rewrites(verb, options, named) and not self._is_asked():
            return "This drops or rewrites the user's commits. Make a new commit instead."
        self._made.add(verb)
        return None

    def _discarded(self, verb: str, options: set[str], named: list[str]) -> list[str]:
        is_forced = bool(options & {"-f", "--force", "--discard-changes"})
        if "stash" in self._made and verb != "clean":
            return []
        if (verb == "reset" and "--hard" in options) or (
            verb in ("checkout", "switch") and is_forced and "--" not in options
        ):
            return self._repository.uncommitted()[0]
        only_unstages = options & {"--staged", "-S"} and not options & {"--worktree", "-W"}
        if verb in ("checkout", "restore") and not (only_unstages or options & {"-b", "-B"}):
            return self._among(self._repository.uncommitted()[0], named)
        if verb == "clean" and is_forced:
            untracked = [] if "-X" in options else self._repository.uncommitted()[1]
            ignored = self._repository.ignored() if options & {"-x", "-X"} else []
            return self._among([*untracked, *ignored], named or ["."])
        return []

    def _among(self, paths: list[str], named: list[str]) -> list[str]:
        places = ["." if name == ":/" else self._place(name) for name in named]
        globs = [glob for place in places for glob in (place, f"{place}/*")]
        return [p for p in paths if "." in places or any(fnmatchcase(p, glob) for glob in globs)]

    def _rewrites(self, verb: str, options: set[str], named: list[str]) -> bool:
        if verb == "stash" and named[:1] in (["drop"], ["clear"]):
            if named[0] == "clear":
                return self._has("--walk-reflogs", "refs/stash")
            return "stash" not in self._made and self._has(f"{[*named, 'stash'][1]}^!")
        if verb == "branch" and ("-D" in options or {"-d", "-f"} <= options):
            return bool(named) and self._has(*named, "--not", "HEAD", "--remotes")
        if "commit" in self._made:
            return False
        if verb == "commit":
            return "--amend" in options and self._has("HEAD^!")
        if verb == "reset":
            return len(named) == 1 and "--" not in options and self._has(f"{named[0]}..HEAD")
        if verb == "rebase" and not options & {"--continue", "--abort", "--skip", "--quit"}:
            return self._has("HEAD" if "--root" in options else f"{[*named, '@{u}'][0]}..HEAD")
        return False

    def _has(self, *revisions: str) -> bool:
        return self._repository.has_users_commits(*revisions)

    def _is_asked(self) -> bool:
        return bool(_ASKED.search(_NEGATED.sub("", self._goal)))


def _split(words: list[str]) -> tuple[str, set[str], list[str]]:
    """Git's verb, its options one by one, and what else it is given."""
    options: set[str] = set()
    named: list[str] = []
    rest = iter(words)
    for word in rest:
        if word in _TAKES_A_VALUE or word == "-m":
            next(rest, None)
        elif word.startswith("--"):
            options.add(word.partition("=")[0])
        elif word.startswith("-"):
            options.update(f"-{letter}" for letter in word[1:])
        else:
            named.append(word)
    return (named[0] if named else ""), options, named[1:]
