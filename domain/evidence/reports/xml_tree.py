"""XML from outside, within limits."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from upheld.domain.errors import InputError

MAX_DEPTH = 100
MAX_ELEMENTS = 2_000_000


class _BoundedTree:
    def __init__(self) -> None:
        self.builder = TreeBuilder()
        self._depth = self._elements = 0

    def enter(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        self._elements += 1
        if self._depth > MAX_DEPTH:
            raise InputError(f"The report is nested more than {MAX_DEPTH} deep.")
        if self._elements > MAX_ELEMENTS:
            raise InputError(f"The report has more than {MAX_ELEMENTS:,} elements.")
        self.builder.start(tag, attributes)

    def leave(self, tag: str) -> None:
        self._depth -= 1
        self.builder.end(tag)


def parse_xml(data: bytes) -> Element:
    """Tags keep their plain names, whatever namespace the document declares."""
    tree = _BoundedTree()
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = _refuse_doctype
    parser.StartElementHandler = tree.enter
    parser.EndElementHandler = tree.leave
    parser.CharacterDataHandler = tree.builder.data
    try:
        parser.Parse(data.lstrip(), True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"The report is not readable XML ({error}).") from None
    return tree.builder.close()


def _refuse_doctype(*_: object) -> None:
    raise InputError("The report has a DOCTYPE, which could define entities.")
