"""Croupier's protocol. Each major version is a sub-package, such as `croupier.v1`."""

__version__ = "3.0.0"
