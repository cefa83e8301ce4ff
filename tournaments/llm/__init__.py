"""Language models as players. Their seats are Croupier's own code, in the referee's process."""
