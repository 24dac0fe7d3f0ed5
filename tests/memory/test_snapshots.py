import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from woodox.errors import UsageError, WoodoxError
from woodox.memory.snapshots import listing
from woodox.memory.snapshots.taking import MAX_FILE_BYTES, Snapshots
from woodox.memory.store import Store


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def contents(folder):
    return {
        str(path.relative_to(folder)): path.readlink() if path.is_symlink() else path.read_bytes()
        for path in folder.rglob("*")
        if path.is_symlink() or path.is_file()
    }


def changed(snapshots, before):
    return {change.path: change.change for change in snapshots.changes(before, snapshots.take())}


def exported(snapshots, tmp_path, tree, start=None, restored=()):
    folder = tmp_path / f"copy {os.urandom(4).hex()}"
    snapshots.export(tree, folder, start or tree, restored)
    return folder


@pytest.fixture
def work(tmp_path):
    write(tmp_path / "work", {"app.py": "x = 1\n"})
    return tmp_path / "work"


@pytest.fixture
def watch(store, tmp_path):
    def start(folder, store=store):
        snapshots = Snapshots(store, folder, tmp_path / "scratch")
        return snapshots, snapshots.take()

    return start


@pytest.fixture
def commit(git):
    def everything(folder):
        git(folder, "init")
        git(folder, "add", "--force", ".")
        git(folder, "commit", "-m", "Start")

    return everything


def test_changes_diff_and_contents(work, watch, git):
    write(work, {"old.txt": "old\n"})
    snapshots, start = watch(work)
    assert snapshots.take() == start
    write(work, {"app.py": "x = 2\n", "sub/new.py": "new\n"})
    (work / "old.txt").unlink()
    end = snapshots.take()
    assert snapshots.changes(start, end) == [
        ("app.py", "modified", git(work, "hash-object", "app.py").strip()),
        ("old.txt", "deleted", None),
        ("sub/new.py", "added", git(work, "hash-object", "sub/new.py").strip()),
    ]
    assert "-x = 1\n+x = 2\n" in snapshots.diff(start, end)
    assert snapshots.read(start, "old.txt") == b"old\n"
    assert snapshots.files() == ["app.py", "sub/new.py"]
    with pytest.raises(WoodoxError, match=r"old\.txt"):
        snapshots.read(end, "old.txt")


def test_undoing_an_edit_gives_the_old_hash(work, watch):
    snapshots, start = watch(work)
    write(work, {"app.py": "x = 22\n"})
    assert snapshots.take() != start
    write(work, {"app.py": "x = 1\n"})
    assert snapshots.take() == start


def test_an_empty_workspace(tmp_path, watch):
    (tmp_path / "empty").mkdir()
    snapshots, start = watch(tmp_path / "empty")
    assert snapshots.files() == snapshots.borrowed() == snapshots.disregard_check_output() == []
    assert contents(exported(snapshots, tmp_path, start)) == {}


def test_the_users_repository_stays_byte_for_byte(work, watch, git, commit, tmp_path, monkeypatch):
    commit(work)
    write(work, {"app.py": "stashed\n"})
    git(work, "stash")
    write(work, {"staged.py": "staged\n"})
    git(work, "add", "staged.py")
    git(work, "config", "core.fsmonitor", f"touch {tmp_path / 'monitor-ran'}")
    monkeypatch.setenv("GIT_INDEX_FILE", str(work / ".git/index"))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(work / ".git/objects"))
    before = contents(work / ".git")
    snapshots, start = watch(work, Store(work / ".woodox"))
    write(work, {"app.py": "edited\n"})
    assert changed(snapshots, start) == {"app.py": "modified"}
    snapshots.disregard_check_output(new_files_only=True)
    exported(snapshots, tmp_path, start)
    assert snapshots.borrowed() == [".git"]
    assert contents(work / ".git") == before
    assert not (tmp_path / "monitor-ran").exists()
    status = git(work, "-c", "core.fsmonitor=false", "status", "--porcelain")
    assert status == " M app.py\nA  staged.py\n"


def test_a_subfolder_follows_the_rules_of_its_repository(work, watch, commit, tmp_path):
    write(work, {".gitignore": "*.log\n/part/out/\n", "part/a.py": "a", "part/kept.log": "k"})
    commit(work)
    write(work, {".git/info/exclude": "notes\n"})
    write(tmp_path, {"home/.config/git/ignore": "*.swp"})
    write(work / "part", {"run.log": "", "out/x": "", "notes": "", "a.swp": "", "new.py": ""})
    snapshots, start = watch(work / "part")
    assert snapshots.files() == ["a.py", "kept.log", "new.py"]
    assert snapshots.borrowed() == ["a.swp", "notes", "out", "run.log"]
    write(work, {"app.py": "outside", "part/kept.log": "edited"})
    assert changed(snapshots, start) == {"kept.log": "modified"}


@pytest.mark.parametrize("rule", ["*", "build/", "build/*"])
def test_a_workspace_that_the_repository_above_ignores(work, watch, commit, rule):
    write(work, {".gitignore": rule})
    commit(work)
    write(work, {"build/a.py": "a"})
    assert watch(work / "build")[0].files() == ["a.py"]


def test_a_git_worktree(work, watch, git, commit, tmp_path):
    commit(work)
    git(work, "worktree", "add", str(tmp_path / "linked"))
    snapshots, _ = watch(tmp_path / "linked")
    assert (snapshots.files(), snapshots.borrowed()) == (["app.py"], [".git"])


def test_nested_repositories_and_submodules_are_entered(work, watch, git, commit, tmp_path):
    write(tmp_path / "library", {"lib.py": "1"})
    commit(tmp_path / "library")
    commit(work)
    git(work, "submodule", "add", str(tmp_path / "library"), "module")
    write(work, {"a/a.py": "1", "a/.gitignore": "out", "a/out": "", "a/b/b.py": "1"})
    git(work / "a", "init")
    commit(work / "a/b")
    snapshots, start = watch(work)
    write(work, {"a/a.py": "2", "a/b/b.py": "2", "module/lib.py": "2", "a/b/new": ""})
    assert set(changed(snapshots, start)) == {"a/a.py", "a/b/b.py", "module/lib.py", "a/b/new"}
    assert snapshots.borrowed() == [".git", "a/.git", "a/b/.git", "a/out", "module/.git"]


def test_links_are_kept_as_links_and_never_followed(work, watch, tmp_path):
    write(tmp_path, {"outside/secret": "secret"})
    for name, target in {"in": "app.py", "out": "../outside", "gone": "no", "loop": "loop"}.items():
        (work / name).symlink_to(target)
    os.mkfifo(work / "pipe")
    (tmp_path / "alias").symlink_to(work)
    snapshots, start = watch(tmp_path / "alias")
    assert snapshots.files() == ["app.py", "gone", "in", "loop", "out"]
    assert contents(exported(snapshots, tmp_path, start)) == contents(work)
    assert snapshots.borrowed() == []
    (work / "gone").unlink()
    (work / "gone").symlink_to("on")
    assert changed(snapshots, start) == {"gone": "modified"}


def test_odd_names(work, watch, tmp_path):
    names = ["a b", "-rf", "line\nbreak", "tab\t", 'q"', "back\\slash", ":(top)x", "*", "[a]/b"]
    names += ["中文.py", "git~1", "#x", "!x", "mypyvenv.cfg", "sub/mypyvenv.cfg"]
    if sys.platform == "linux":
        names.append(os.fsdecode(b"latin-\xe9"))
    snapshots, start = watch(work)
    write(work, dict.fromkeys(names, "text"))
    assert changed(snapshots, start) == dict.fromkeys(names, "added")
    end = snapshots.take()
    assert all(snapshots.read(end, name) == b"text" for name in names)
    assert contents(exported(snapshots, tmp_path, start, end, names)) == contents(work)
    assert "中文.py" in snapshots.diff(start, end)


def test_attributes_change_no_byte(work, watch, tmp_path):
    rules = "* text=auto eol=crlf ident filter=lfs -diff\n*.u working-tree-encoding=UTF-16\n"
    write(work, {".gitattributes": rules, "crlf": "a\r\nb\r\n", "lf": "$Id$\n", "x.u": b"\xff\0"})
    snapshots, start = watch(work)
    assert contents(exported(snapshots, tmp_path, start)) == contents(work)
    write(work, {"crlf": "a\nb\n"})
    assert "-a\r\n" in snapshots.diff(start, snapshots.take())


def test_the_executable_bit_counts(work, watch, tmp_path):
    snapshots, start = watch(work)
    (work / "app.py").chmod(0o755)
    assert changed(snapshots, start) == {"app.py": "modified"}
    assert os.access(exported(snapshots, tmp_path, snapshots.take()) / "app.py", os.X_OK)
    assert not os.access(exported(snapshots, tmp_path, start) / "app.py", os.X_OK)


def test_a_file_becomes_a_folder_then_a_link_then_a_file(work, watch, tmp_path):
    write(tmp_path, {"outside/inner": "secret"})
    snapshots, file = watch(work)
    (work / "app.py").unlink()
    write(work, {"app.py/inner": "inner"})
    assert changed(snapshots, file) == {"app.py": "deleted", "app.py/inner": "added"}
    folder = snapshots.take()
    restored = exported(snapshots, tmp_path, folder, file, ["app.py"])
    assert contents(restored) == {"app.py": b"x = 1\n"}
    shutil.rmtree(work / "app.py")
    (work / "app.py").symlink_to(tmp_path / "outside")
    assert changed(snapshots, folder) == {"app.py": "added", "app.py/inner": "deleted"}
    assert snapshots.borrowed() == []
    (work / "app.py").unlink()
    write(work, {"app.py": "x = 1\n"})
    assert snapshots.take() == file


def test_an_edit_of_the_same_size_and_time_changes_the_hash(work, watch):
    snapshots, _ = watch(work)
    hashes = set()
    for digit in range(10):
        write(work, {"app.py": f"x = {digit}\n"})
        os.utime(work / "app.py", (1000, 1000))
        hashes.add(snapshots.take())
    assert len(hashes) == 10


def test_so_it_does_where_the_clock_has_not_ticked(work, watch, monkeypatch):
    snapshots, start = watch(work)
    file, lstat = str(work / "app.py"), os.lstat
    frozen = lstat(file)
    monkeypatch.setattr(os, "lstat", lambda path: frozen if path == file else lstat(path))
    write(work, {"app.py": "x = 2\n"})
    assert changed(snapshots, start) == {"app.py": "modified"}


def test_caches_and_dependencies_do_not_count(work, watch):
    snapshots, start = watch(work)
    caches = ["__pycache__/a.pyc", ".pytest_cache/v/x", ".coverage", "target/CACHEDIR.TAG"]
    needed = ["node_modules/m/i.js", "env [1]/pyvenv.cfg", "env [1]/CACHEDIR.TAG", "env [1]/lib/a"]
    write(work, dict.fromkeys([*caches, "target/debug/app", *needed], "x"))
    assert snapshots.take() == start
    assert snapshots.borrowed() == ["env [1]", "node_modules"]


def test_a_tracked_cache_does_not_count(work, watch, commit):
    write(work, {"__pycache__/a.pyc": "1", ".gitignore": "__pycache__"})
    commit(work)
    assert watch(work)[0].files() == [".gitignore", "app.py"]


def test_a_new_rule_hides_no_file_that_counted(work, watch):
    write(work, {"tests/test_a.py": "1"})
    snapshots, start = watch(work)
    write(work, {".gitignore": "app.py", "app.py": "2", "tests/CACHEDIR.TAG": "", "tests/b": ""})
    assert {"app.py", "tests/b"} <= set(changed(snapshots, start))


def test_ignored_files_are_borrowed_around_tracked_ones(work, watch, commit):
    write(work, {".gitignore": "data/\n.env\n", "data/small": "1"})
    commit(work)
    write(work, {"data/big": "2", ".env": "KEY=1"})
    snapshots, _ = watch(work)
    write(work, {"not/yet/taken.py": ""})
    assert snapshots.files() == [".gitignore", "app.py", "data/small"]
    assert snapshots.borrowed() == [".env", ".git", "data/big"]


def test_a_folder_left_with_only_caches_is_not_borrowed(work, watch):
    write(work, {"old/a.py": "a", "old/__pycache__/a.pyc": "a"})
    snapshots, _ = watch(work)
    (work / "old/a.py").unlink()
    snapshots.take()
    assert snapshots.borrowed() == []


def test_an_oversized_file_counts_but_is_not_kept(work, watch, tmp_path):
    write(work, {"data.bin": "small"})
    snapshots, small = watch(work)
    os.truncate(work / "data.bin", MAX_FILE_BYTES + 1)
    assert changed(snapshots, small) == {"data.bin": "modified"}
    large = snapshots.take()
    assert len(snapshots.read(large, "data.bin")) < 200
    assert snapshots.borrowed() == ["data.bin"]
    assert list(contents(exported(snapshots, tmp_path, large))) == ["app.py"]
    assert contents(exported(snapshots, tmp_path, small))["data.bin"] == b"small"
    os.truncate(work / "data.bin", MAX_FILE_BYTES + 2)
    assert snapshots.take() != large
    write(work, {"data.bin": "small"})
    assert (snapshots.take(), snapshots.borrowed()) == (small, [])


def test_what_a_check_wrote_does_not_count_until_written_again(work, watch):
    write(work, {"cleaned": "1"})
    snapshots, start = watch(work)
    for run in "12":
        write(work, {"report/out.xml": run, "app.py": f"x = {run}0\n"})
        (work / "cleaned").unlink(missing_ok=True)
        assert snapshots.disregard_check_output() == []
        assert snapshots.take() == start
    assert snapshots.borrowed() == []
    write(work, {"report/out.xml": "3"})
    assert changed(snapshots, start) == {"report/out.xml": "added"}


def test_a_check_that_alters_the_snapshots_files_is_reported(work, watch):
    write(work, {"same.py": "same"})
    snapshots, start = watch(work)
    write(work, {"app.py": "x = 2\n", "same.py": "same", "out.xml": "1"})
    assert snapshots.disregard_check_output(new_files_only=True) == ["app.py"]
    assert changed(snapshots, start) == {"app.py": "modified"}
    write(work, {"out.xml": "by the agent"})
    snapshots.take()
    write(work, {"out.xml": "by a check"})
    assert snapshots.disregard_check_output(new_files_only=True) == ["out.xml"]


def test_export_restores_edited_added_and_deleted_paths(work, watch, tmp_path):
    write(work, {"tests/edited": "old", "tests/deleted": "old"})
    (work / "tests/empty").mkdir()
    snapshots, start = watch(work)
    write(work, {"app.py": "new", "tests/edited": "new", "tests/added": "new"})
    (work / "tests/deleted").unlink()
    end = snapshots.take()
    judges = ["tests/edited", "tests/added", "tests/deleted", "never/there"]
    copy = exported(snapshots, tmp_path, end, start, judges)
    assert contents(copy) == {"app.py": b"new", "tests/edited": b"old", "tests/deleted": b"old"}
    assert (copy / "tests/empty").is_dir()
    assert (snapshots.take(), snapshots.borrowed()) == (end, [])


@pytest.mark.parametrize("place", [".", "var/my [store]", "src"])
def test_a_store_and_scratch_inside_the_workspace(work, place):
    write(work, {"src/log.py": "", "src/index/a.py": "", "snapshots/b.py": ""})
    store = Store(work / place)
    store.open_log(create=True).close()
    snapshots = Snapshots(store, work, work / "scratch")
    assert snapshots.take() == snapshots.take()
    assert snapshots.files() == ["app.py", "snapshots/b.py", "src/index/a.py", "src/log.py"]
    assert snapshots.borrowed() == []


def test_runs_at_once_share_one_store(tmp_path, watch):
    def run(number):
        folder = tmp_path / f"work{number}"
        write(folder, {f"shared{n}": str(n) for n in range(30)})
        snapshots, start = watch(folder)
        write(folder, {"own": str(number)})
        assert changed(snapshots, start) == {"own": "added"}
        assert contents(exported(snapshots, tmp_path, snapshots.take())) == contents(folder)
        return start

    with ThreadPoolExecutor() as pool:
        assert len(set(pool.map(run, range(4)))) == 1


def test_bad_set_ups_name_their_remedy(work, watch, monkeypatch):
    with pytest.raises(UsageError, match="--workspace"):
        watch(work / "missing")
    monkeypatch.setattr(listing, "MAX_FILES", 0)
    with pytest.raises(UsageError, match="gitignore"):
        watch(work)
    monkeypatch.setenv("PATH", str(work))
    with pytest.raises(UsageError, match="Install git"):
        watch(work)


def test_writes_outside_the_snapshot_are_marked_unless_a_check_made_them(work, watch):
    write(work, {"node_modules/m/a.js": "1", "node_modules/m/b.js": "1"})
    snapshots, start = watch(work)
    write(work, {"target/CACHEDIR.TAG": ""})
    snapshots.disregard_check_output()
    write(work, {"sub/.gitignore": "*", "target/conftest.py": "", "node_modules/m/a.js": "22"})
    write(work, {".pytest_cache/v": "", "__pycache__/app.pyc": ""})
    assert snapshots.take() == start
    for _ in range(2):
        marked = {
            p: (f.change, f.is_dependency) for p, f in snapshots.unlisted().items() if f.change
        }
        assert marked == {
            "sub/.gitignore": ("added", False),
            "target/conftest.py": ("added", False),
            "__pycache__/app.pyc": ("added", False),
            "node_modules/m/a.js": ("modified", True),
        }
        snapshots.disregard_check_output()


def test_a_snapshot_can_be_searched(work, watch):
    write(work, {"a b/c.txt": "-f [x]"})
    snapshots, start = watch(work)
    write(work, {"app.py": "gone"})
    assert snapshots.search(start, ["-f [x", "x = 1"]) == ["a b/c.txt", "app.py"]
    assert snapshots.search(start, ["gone"]) == snapshots.search(start, [""]) == []
