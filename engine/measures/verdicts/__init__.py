"""Tests that random word lists fail."""
