"""Finds a house bot by name, importing no more than it needs."""

from collections.abc import Callable

from croupier_bot import Bot, Turn
from tournaments.house import simple


def house_bot(name: str, samples: int | None = None) -> Callable[[Turn], int] | type[Bot]:
    if name == "planner":
        from tournaments.house.thirteen.planner import planner

        return planner
    if name == "searcher":
        from tournaments.house.thirteen.searcher import Searcher

        return type("Searcher", (Searcher,), {"samples": samples})
    return {"random": simple.random, "lowest": simple.lowest, "shedder": simple.shedder}[name]
