"""Diagnostics behind `-v`.

All that the engine does to the world passes through a port, so logging the ports tells the whole
story, and neither the use cases nor the hooks need import a logger.
"""

import reprlib
import sys
import time
from typing import Any, cast

import structlog

from upheld.domain.evidence.commands import Command
from upheld.domain.masking.masker import Masker
from upheld.engine.masking import secrets_of
from upheld.ports import Ports


def traced(ports: Ports) -> Ports:
    log = structlog.wrap_logger(
        structlog.PrintLogger(sys.stderr),
        processors=[
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.LogfmtRenderer(key_order=["timestamp", "event"]),
        ],
    )
    masker = Masker(secrets_of(environment) if (environment := ports.get("environment")) else ())
    return cast(Ports, {name: _Traced(name, port, log, masker) for name, port in ports.items()})


class _Traced:
    def __init__(self, name: str, port: object, log: Any, masker: Masker) -> None:
        self._name, self._port, self._log, self._masker = name, port, log, masker

    def __getattr__(self, method: str) -> Any:
        def call(*args: Any, **kwargs: Any) -> Any:
            started, details = time.perf_counter(), {"args": _brief(args, self._masker)}
            try:
                result = getattr(self._port, method)(*args, **kwargs)
            except BaseException as error:
                details["raised"] = type(error).__name__
                raise
            finally:
                elapsed = round((time.perf_counter() - started) * 1000, 1)
                self._log.debug(f"{self._name}.{method}", ms=elapsed, **details)
            return result

        return call


def _brief(args: tuple[Any, ...], masker: Masker) -> str:
    """A call's names and commands. Contents and environments are left out: they hold secrets."""
    texts = (arg.line if isinstance(arg, Command) else arg for arg in args)
    return " ".join(reprlib.repr(masker.mask(text)) for text in texts if isinstance(text, str))
