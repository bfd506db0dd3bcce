"""Evidence from a command that an agent ran by itself. When in doubt there is none.

`steps.py` reads a line as the steps that may be checks, and `matching.py` says which checks those
are. They come from one of two sources:

- A tap sees each run itself, with its own exit code (`tapped.py`).
- Without one, there is only the line, its exit code and what it printed (`untapped.py`).
"""
