"""The engine's values as the protobuf messages that bots are sent."""
