"""The view of the cloud."""
