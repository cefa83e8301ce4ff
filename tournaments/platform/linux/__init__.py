"""What only Linux has, and the sandbox is built from."""
