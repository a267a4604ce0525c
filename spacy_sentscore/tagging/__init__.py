"""The sBIO tag set and what can be computed from tag scores, in numpy alone."""
