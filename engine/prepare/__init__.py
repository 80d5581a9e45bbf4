"""What a specialist would do to measured data before analysing it: one file a step."""
