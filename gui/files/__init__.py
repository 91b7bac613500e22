"""Opening and saving projects, and everything that is exported."""
