"""The reply grammar behind `votes`: text -> words -> cells -> clauses -> roles -> a reading."""
