"""The supervisor, and one runner that role prompts turn into Plan, Do, Check and Act."""
