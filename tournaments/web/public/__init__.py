"""The pages and the API that anyone can read."""
