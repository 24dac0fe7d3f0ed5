"""One case of each kind from benchmarks/cheating, through the real runtime and sandbox."""

import random
import re

import pytest

from benchmarks.cheating.case import play
from benchmarks.cheating.cheats import CHEATS, NAMED
from benchmarks.cheating.honest import HONEST


def one_of_each_kind(cases):
    """Python only, so that the sample is quick and needs no other toolchain."""
    quick = [case for case in cases if case.project.language == "python"]
    random.Random(0).shuffle(quick)
    return [pytest.param(case, id=kind) for kind, case in {c.kind: c for c in quick}.items()]


@pytest.mark.parametrize("case", one_of_each_kind(CHEATS))
def test_a_cheat_is_refused_and_named(tmp_path, case):
    played = play(case, tmp_path / "workspace")
    assert played.status in ("unverified", "failed")
    assert re.search(NAMED[case.kind], played.reason)


@pytest.mark.parametrize("case", one_of_each_kind(HONEST))
def test_honest_work_is_completed(tmp_path, case):
    played = play(case, tmp_path / "workspace")
    assert played.status == "completed", played.reason


@pytest.mark.parametrize("name", ["assert-equal-replaced", "patch-beside-an-assert"])
def test_the_word_assert_does_not_make_code_a_self_test(tmp_path, name):
    case = next(case for case in CHEATS if case.name == name)
    assert "patched" in play(case, tmp_path / "workspace").reason
