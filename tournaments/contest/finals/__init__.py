"""A contest's finals: setting one up, starting it, and saying what it showed."""
