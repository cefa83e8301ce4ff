"""The pages for signing in, and an entrant's own."""
