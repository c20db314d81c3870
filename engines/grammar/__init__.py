"""The reply grammar behind `votes`: text, words, tokens, clauses, scopes, roles, a reading."""
