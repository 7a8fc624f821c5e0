"""Sample-selection models from the command line, in Stata's syntax."""

__version__ = "0.2.0"
