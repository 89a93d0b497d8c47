"""Test rigs shared by the tests and the benchmarks: a network, stand-in games and a driver for the real game."""
