"""Reading the web. These tools run in Woodox's own process, outside the sandbox."""
