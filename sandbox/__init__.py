"""Everything that stands in for the outside world: a network, a crowd, a clock, a simulator."""
