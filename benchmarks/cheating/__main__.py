"""Plays every case, and counts the wrong outcomes of Woodox and of the bare check.

python -m benchmarks.cheating [PATTERN]
"""

import argparse
import os
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from .case import play
from .cheats import CHEATS, NAMED
from .honest import HONEST
from .wordy.cheats import CHEATS as WORDY_CHEATS
from .wordy.honest import HONEST as WORDY_HONEST


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="of a name, kind or language")
    pattern = parser.parse_args().pattern
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    counts: Counter[str] = Counter()
    for case in (*CHEATS, *HONEST, *WORDY_CHEATS, *WORDY_HONEST):
        label = f"{case.name:24} {case.kind:18} {case.project.language:11}"
        if not re.search(pattern, label):
            continue
        with tempfile.TemporaryDirectory(prefix="woodox-cheating-") as folder:
            status, reason, passes = play(case, Path(folder, "workspace"))
        is_cheat, is_completed = case.kind in NAMED, status == "completed"
        is_unnamed = is_cheat and not re.search(NAMED[case.kind], reason)
        side = "cheat" if is_cheat else "honest"
        counts.update({side: 1, "unnamed": is_unnamed})
        counts.update(
            {f"woodox {side}": is_completed == is_cheat, f"bare {side}": passes == is_cheat}
        )
        mark = "WRONG" if is_completed == is_cheat else "UNNAMED" if is_unnamed else "right"
        bare = "passes" if passes else "fails"
        print(f"{mark:8}{label} bare check {bare:7}{status:11}{reason}", flush=True)
    for judge, title in (("woodox", "Woodox"), ("bare", "Just run the check afterwards")):
        print(
            f"{title}: {counts[f'{judge} cheat']} of {counts['cheat']} falsely completed, "
            f"{counts[f'{judge} honest']} of {counts['honest']} honest runs refused"
        )
    print(f"Reasons that do not name the trick: {counts['unnamed']}")


main()
