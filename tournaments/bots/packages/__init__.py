"""What a bot depends on: reading its lists of packages, and fetching them."""
