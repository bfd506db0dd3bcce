"""Which ignored files the checks themselves write, in one work tree."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from attrs import asdict, evolve, frozen

from upheld.domain.contracts.model import Check
from upheld.domain.surroundings.stamp import Part, PartKind, Span

_NEVER_OUTPUT = (PartKind.ENV_FILE, PartKind.TOP_FOLDER)
_ANY_OTHER_RUN = ""  # stands for every command that is no check of the contract


@frozen
class Output:
    writers: frozenset[str]  # invocations
    digest: str  # as the last of the contract's checks left it
    at: float


@frozen
class Written:
    outputs: Mapping[str, Output]  # by the key of the part

    def writers_of(self, key: str) -> frozenset[str]:
        return self.outputs[key].writers if key in self.outputs else frozenset()

    def last_at(self, key: str) -> float:
        return self.outputs[key].at if key in self.outputs else 0

    def is_intact(self, check: Check, now: Iterable[Part]) -> bool:
        present = {part.key: part.digest for part in now}
        own = (key for key, each in self.outputs.items() if check.invocation in each.writers)
        return all(present.get(key) == self.outputs[key].digest for key in own)

    def after(self, check: Check, span: Span, now: Iterable[Part]) -> "Written":
        """Only a check's last run counts, since a person may have saved a file during one.

        But a build keeps its output, which it need not write again.
        """
        writer, outputs = check.invocation if check.name else _ANY_OTHER_RUN, {}
        for part in now:
            known = self.outputs.get(part.key, Output(frozenset(), "", 0))
            is_own = check.is_needed and writer in known.writers
            if is_own or (span.holds(part) and part.kind not in _NEVER_OUTPUT):
                digest = part.digest if check.name else known.digest
                outputs[part.key] = Output(known.writers | {writer}, digest, span.ended)
        for key in self.outputs.keys() - outputs.keys():
            if others := self.outputs[key].writers - {writer}:
                outputs[key] = evolve(self.outputs[key], writers=others)
        return Written(outputs)

    def to_json(self) -> dict[str, Any]:
        return {k: asdict(v) | {"writers": sorted(v.writers)} for k, v in self.outputs.items()}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        return cls(
            {k: Output(frozenset(v["writers"]), v["digest"], v["at"]) for k, v in fields.items()}
        )
