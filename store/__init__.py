"""The parts behind `db`: the file and its formats, its backups, and its single values."""
