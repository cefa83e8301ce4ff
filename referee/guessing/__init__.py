"""Guesses what a seat cannot see, in any game, from the rules alone.

A *world* is one whole history: the order of the deck, what chance gave, and every move. `replay`
plays one through the rules and finds where it first departs from what the seat has seen. `Guesser`
mends a world until it agrees, and then wanders among the worlds that do.
"""
