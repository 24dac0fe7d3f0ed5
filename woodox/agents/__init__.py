"""The supervisor, and one runner that four role prompts turn into Plan, Do, Check and Act."""
