"""What the results say together about a sample, and how sure that is."""
