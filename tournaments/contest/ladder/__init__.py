"""The ladder, which plays and rates a contest's bots for as long as it is served."""
