"""The flags that set how a task runs, grouped as the settings are."""
