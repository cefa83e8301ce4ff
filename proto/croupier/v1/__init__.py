"""Version 1 of the protocol between a bot and the referee. See `referee.proto`."""

SERVICE = "croupier.v1.Referee"
PLAY = f"/{SERVICE}/Play"
SIMULATOR = "croupier.v1.Simulator"
