"""What the global estimators are built from."""
