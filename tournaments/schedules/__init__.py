"""Schedules, which decide who plays whom next. To add one, extend `Schedule`."""
