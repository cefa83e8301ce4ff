"""A seat at which a person plays against bots."""
