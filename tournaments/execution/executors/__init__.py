"""Executors, which play blocks and give their records. To add one, extend `Executor`."""
