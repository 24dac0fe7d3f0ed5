from concurrent.futures import ThreadPoolExecutor

import pyoxigraph
import pytest
from support.tasks import CALC, CHECK, FIXED, lay_out, run_task, write

from woodox import UsageError
from woodox.shapes.gate import Gates

PREFIXES = "@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix wx: <urn:woodox:> .\n"
NEEDS_A_SCOPE = """[] sh:targetClass wx:Frame ;
    sh:property [ sh:path wx:scope ; sh:minCount 1 ; sh:message "Give a --scope." ] ."""


@pytest.mark.parametrize(
    ("gate", "status"), [("do", "failed"), ("completed", "unverified"), ("act", "failed")]
)
def test_a_users_shape_holds_a_task_at_each_gate(tmp_path, gate, status):
    shapes = lay_out(tmp_path / "shapes", {f"{gate}.ttl": PREFIXES + NEEDS_A_SCOPE})
    script, settings = [write("calc.py", FIXED), "Done."], {"check": CHECK, "shapes": shapes}
    held = run_task(tmp_path, CALC, script, max_cycles=1, **settings)
    assert held.status == status
    assert "Give a --scope." in held.result.reason
    assert run_task(tmp_path, CALC, script, scope="*.py", **settings).status == "completed"


@pytest.mark.parametrize(
    ("right", "wrong", "hint"),
    [
        ("wx:Frame", "wx:Frames", "mean <urn:woodox:Frame>"),
        ("wx:scope", "wx:scopes", "mean <urn:woodox:scope>"),
        ("<urn:woodox:>", "<http://example.org/>", "wx: prefix"),
    ],
)
def test_a_shape_that_could_never_match_is_refused(tmp_path, right, wrong, hint):
    lay_out(tmp_path, {"do.ttl": (PREFIXES + NEEDS_A_SCOPE).replace(right, wrong)})
    with pytest.raises(UsageError, match=hint):
        Gates(tmp_path)


def test_threads_get_each_their_own_report(tmp_path):
    select = "SELECT $this ?value { $this <urn:woodox:goal> ?value }"
    query = f'[ sh:select "{select}" ; sh:message "{{?value}}" ]'
    shape = f"[] sh:targetClass wx:Task ; sh:sparql {query} ."
    gates = Gates(lay_out(tmp_path, {"act.ttl": PREFIXES + shape}))

    def inspect(number):
        task = pyoxigraph.Store()
        task.load(f'{PREFIXES} wx:t a wx:Task ; wx:goal "{number}" .', pyoxigraph.RdfFormat.TURTLE)
        return gates.inspect("act", task).violation

    with ThreadPoolExecutor(8) as pool:
        reports = list(pool.map(inspect, range(32)))
    assert reports == [(str(number), "Check has given no verdict.") for number in range(32)]
