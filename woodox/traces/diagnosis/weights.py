"""What each kind of sign is worth."""

# In a run that calls tools: how likely a step with that sign is a cause. Set by judgement.
WITH_TOOLS = {
    "broke-tests": 0.9,
    "loop": 0.75,
    "weakened-tests": 0.7,
    "false-claim": 0.65,
    "retry": 0.65,
    "miscalculation": 0.6,
    "failed-fix": 0.55,
    "error": 0.5,
    "cut-off": 0.45,
    "invented-argument": 0.4,
    "no-fix": 0.4,
    "gave-up": 0.3,
    "drift": 0.3,
    "unsupported-claim": 0.25,
    "changed-request": 0.22,
}

# In a talk among agents: log-odds. benchmarks/diagnosis.py fits and prints them.
IN_TALK = {
    "brief": -0.29,
    "leader": -0.09,
    "earliness": 0.79,
    "bearing": 0.21,
    "origin": 1.02,
    "error": 1.0,
    "crash": 1.29,
    "loop": 0.5,
    "no-progress": 1.4,
    "unsupported-claim": 0.89,
    "assumption": 1.7,
    "miscalculation": 0.5,
    "drift": 0.0,
}
