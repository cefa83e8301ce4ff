"""What kernels share. A kernel is a plain function on integers, as `referee.compiling` explains."""

from array import array
from collections.abc import Iterable, MutableSequence
from typing import Annotated, TypeAlias

Ints: TypeAlias = MutableSequence[int]
"""An array of 64-bit integers."""
Reals: TypeAlias = MutableSequence[float]
"""An array of 32-bit floats."""
Flags: TypeAlias = Annotated[MutableSequence[int], "of 8 bits"]

_MODULUS = 2**31 - 1


def ints(values: Iterable[int]) -> Ints:
    return array("q", values)


def zeros(count: int) -> Ints:
    return array("q", bytes(8 * count))


def new_dice(lot: float) -> Ints:
    """Return the state of a source of luck for `roll`, given a random number from 0 to 1."""
    return ints([1 + int(lot * (_MODULUS - 1))])


def roll(dice: Ints, sides: int) -> int:
    """Return a random number below `sides`, from Park and Miller's generator."""
    dice[0] = dice[0] * 48271 % _MODULUS
    return dice[0] * sides >> 31


def any_card(cards: int, dice: Ints) -> int:
    """Return one of a mask's bits, at random."""
    for _ in range(roll(dice, cards.bit_count())):
        cards &= cards - 1
    return cards & -cards


def copy(source: Ints, start: int, target: Ints, place: int, count: int) -> None:
    for each in range(count):
        target[place + each] = source[start + each]


def add_result(totals: Ints, move: int, result: int, first: int) -> None:
    """Add to a move's totals: its results, its gains over the first move, and their squares."""
    totals[3 * move] += result
    totals[3 * move + 1] += result - first
    totals[3 * move + 2] += (result - first) * (result - first)
