"""gRPC and trio: the streams, and the driver that carries out the dispatcher's orders."""

import os

# grpcio reads these on import. Bots are started with exec, so its fork handlers only do harm.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
