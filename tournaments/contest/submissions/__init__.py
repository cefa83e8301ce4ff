"""Taking entrants' uploads before the deadline, and building and checking them."""
