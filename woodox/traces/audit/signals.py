"""What in a trace goes with failure, whatever the agent says of it."""

from collections.abc import Sequence
from math import log1p

from woodox.traces.audit.replay import Replay
from woodox.traces.deeds import Deed
from woodox.traces.trace import Trace
