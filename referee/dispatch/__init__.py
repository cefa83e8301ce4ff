"""All of a referee's tables at once: batching, clocks, blame and the bench. No I/O.

`Dispatcher.handle` takes one of `events`, and gives back `orders` for its caller to carry out.
"""
