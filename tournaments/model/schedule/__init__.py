"""Who plays whom, in which seats, with which deals."""
