"""The OS sandbox: one policy, enforced by bubblewrap on Linux and Seatbelt on macOS."""
