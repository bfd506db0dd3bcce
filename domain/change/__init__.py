"""The one judge of a change: its checks, its bounds and what it did to the tests."""
