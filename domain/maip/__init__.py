"""SXJ-MAIP/1.0: the rules of a multi-agent review, as tables and one fold over its messages."""
