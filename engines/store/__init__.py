"""The parts behind `db`: the file, its formats and backups, and the queries by subject."""
