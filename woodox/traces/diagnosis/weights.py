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
    "brief": 0.56,
    "leader": -0.12,
    "earliness": 0.59,
    "bearing": 0.88,
    "origin": 0.77,
    "error": 1.0,
    "crash": 1.4,
    "loop": 0.5,
    "no-progress": 1.23,
    "unsupported-claim": 1.06,
    "assumption": 0.96,
    "miscalculation": 0.5,
    "drift": 0.0,
}
