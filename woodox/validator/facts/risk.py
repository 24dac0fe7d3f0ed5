"""The calibrated probability that an answer holds an unsupported claim."""

HIGH_RISK = 0.5
