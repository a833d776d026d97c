"""Adapters, each of which imports one optional library."""
