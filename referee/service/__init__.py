"""gRPC and trio: the streams, and the driver that carries out the floor's orders."""
