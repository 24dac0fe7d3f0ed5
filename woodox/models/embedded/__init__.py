"""A model that runs in this process. Needs the `local` extra."""

import os
from importlib import import_module

# OpenMP's threads spin while they wait, which makes decoding several times slower as soon as
# another program wants a core. The policy is read once, as torch loads; the user's commands
# should not inherit it.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
    try:
        import_module("torch")
    finally:
        del os.environ["OMP_WAIT_POLICY"]
