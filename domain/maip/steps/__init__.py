"""The rules for each type of message. `case.py` applies them in turn."""
