"""Pages that are written to files, and need no server."""
