"""Finding equations, and making them readable."""
