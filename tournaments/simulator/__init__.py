"""The simulator as a gRPC service, which a bot starts as its own child.

It is given only what that bot was sent, so it knows no hidden card. Clients start it by this
package's name, so the name cannot change.
"""
