"""Default settings, scored on samples with known answers. docs/scorecard.md gives the method."""
