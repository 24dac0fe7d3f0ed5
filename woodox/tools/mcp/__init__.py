"""MCP servers as sources of tools. The SDK is slow to import, so only a run with one does."""
