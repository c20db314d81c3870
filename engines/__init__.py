"""What stands behind the top-level modules: the solver, grammar, pictures, network and store."""
