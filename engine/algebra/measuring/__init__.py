"""What geometry and singular points are built from."""
