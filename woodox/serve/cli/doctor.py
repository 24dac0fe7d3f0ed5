"""`woodox doctor`."""

from click import command

from woodox.memory.store import Store
from woodox.serve.cli.options import store_and_json, workspace_and_model
from woodox.serve.cli.output import print_json, say
from woodox.settings.sources import existing_workspace

_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


@command()
@workspace_and_model
@store_and_json
def doctor(
    workspace: str, model: str | None, base_url: str | None, store: str | None, as_json: bool
) -> int:
    """Check the set-up: settings, trust, git, the sandbox, the store and the model."""
    from woodox.runtime.doctor import examine_setup

    folder = existing_workspace(workspace)
    found = examine_setup(
        folder, Store.locate(store, folder), {"model": model, "base_url": base_url}
    )
    is_well = all(diagnosis.status != "error" for diagnosis in found)
    if as_json:
        print_json({"ok": is_well, "checks": [diagnosis._asdict() for diagnosis in found]})
    else:
        for name, status, detail in found:
            say(f"{status:<8}{name:<10}{detail}", _COLOURS[status])
    return 0 if is_well else 1
