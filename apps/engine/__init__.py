"""The use cases. They see the world through ports alone."""
