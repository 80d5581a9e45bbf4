"""The mathematics: arrays in, results out. No Qt and no files."""

from . import kernel_cache

kernel_cache.prepare()
