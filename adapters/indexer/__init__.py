"""Pins on a chain, read from a MetaID indexer over HTTP. Nothing is ever written."""

from upheld.adapters.indexer.limits import Limits
from upheld.adapters.indexer.metaid import MetaIdIndexer

__all__ = ["Limits", "MetaIdIndexer"]
