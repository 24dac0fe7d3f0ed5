"""From the settings to the model that lets `recall` search by meaning."""

from woodox.settings.schema import Settings


def embedder_for(settings: Settings) -> None:
    return None
