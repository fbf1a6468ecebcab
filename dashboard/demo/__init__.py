"""The demo: synthetic logs with planted faults, from a seeded generator."""

from dashboard.demo.folders import served_demo, write_demo

__all__ = ["served_demo", "write_demo"]
