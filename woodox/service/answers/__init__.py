"""Answers that go out only once the validator has passed them."""
