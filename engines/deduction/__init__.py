"""The engine behind `solver`. A set of cells is an int here, with one bit a cell index."""
