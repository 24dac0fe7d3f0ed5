"""The gRPC surface."""

import os

# gRPC reads this as it is imported. Its own lines, as for each failed handshake, are not JSON.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
