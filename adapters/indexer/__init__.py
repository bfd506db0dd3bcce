"""Pins on a chain, read from a MetaID indexer over HTTP. Nothing is ever written."""

from upheld.adapters.indexer.metaid import MetaIdIndexer
from upheld.adapters.indexer.replies import Limits

__all__ = ["Limits", "MetaIdIndexer"]
