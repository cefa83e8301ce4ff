"""Builds, starts, confines and stops bot processes."""
