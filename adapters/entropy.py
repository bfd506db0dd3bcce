"""The system's source of randomness."""

import os


class SystemEntropy:
    def token(self, size: int) -> str:
        return os.urandom(size).hex()
