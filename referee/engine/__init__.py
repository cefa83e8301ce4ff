"""One match, from its secret to its records. It has no I/O, protobuf or processes."""
