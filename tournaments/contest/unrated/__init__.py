"""Games beside the ladder that count for nothing: private matches and a person's seat."""
