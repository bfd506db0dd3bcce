"""The gate's use cases. `door.py` is the way in, and `domain/gate` explains the model."""
