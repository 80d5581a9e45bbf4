"""The mathematics: arrays in, results out. No Qt and no files."""
