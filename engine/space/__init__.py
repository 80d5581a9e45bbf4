"""The basics that every analysis shares: distances, neighbours, principal axes and repeats."""
