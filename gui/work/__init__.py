"""The background worker and jobs, with their progress and messages."""
