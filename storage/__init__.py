"""The project file, readers and data exporters. No Qt."""
