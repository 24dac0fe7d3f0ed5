"""A user's own LangGraph graph as a task: recorded, and judged by Check."""
