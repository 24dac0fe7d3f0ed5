"""OpenTelemetry spans of the store's own runs, for the collector that `OTEL_*` names."""
