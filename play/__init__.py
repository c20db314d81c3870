"""The rules of crowd play. Only behavior/, which runs a designer's code, uses a clock or a file."""
