"""The trace: which changed statements a check's tests run, and which changed files they open.

`outline` lists a file's statements, and `changed` picks those that a change wrote. A run with
probes gives a `Trace`, and `execution` is what the traces of a change come to.
"""
