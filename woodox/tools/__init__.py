"""Acting on the world: the tools, the gate that every call passes, and the sandbox."""
