"""The question bank, and the quiz at the end of each lesson."""
