"""All that Croupier uses of Dask beyond its public interface. `pyproject.toml` pins Dask for it."""

from collections.abc import Mapping
from typing import Any

import dask.config

_DASKS_HASH_SEED = "6640"


def last_heartbeats(client: Any) -> dict[str, float]:
    """Ask the scheduler when it last heard from each worker. The public way gives only five."""
    found = client.sync(client.scheduler.identity, n_workers=-1)
    return {address: facts["last_seen"] for address, facts in found["workers"].items()}


def abandon(client: Any) -> None:
    """Keep a client that could not be closed from trying again, with no limit, as Python exits."""
    client.status = "closed"


def threads_of(worker: Any) -> int:
    return int(worker.state.nthreads)


def without_dasks_variables(environment: Mapping[str, str]) -> dict[str, str]:
    """Return the environment without Dask's own variables.

    Dask sets variables for its workers, such as OMP_NUM_THREADS. Bots must not inherit them.
    """
    settings = dask.config.get("distributed.nanny.pre-spawn-environ")
    its_own = {name: str(value) for name, value in settings.items()}
    its_own["PYTHONHASHSEED"] = _DASKS_HASH_SEED
    return {
        name: value
        for name, value in environment.items()
        if its_own.get(name) != value and not name.startswith("DASK_")
    }
