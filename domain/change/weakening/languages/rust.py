"""Tests as `cargo test` finds them."""

from collections.abc import Iterator

from upheld.domain.change.weakening.languages.tokens import Code, returns_early, scan
from upheld.domain.change.weakening.model import Mark, Source, Test, Words

_STRINGS = (
    r'b?r(?P<fence>#{0,9})".*?(?:"(?P=fence)|\Z)'
    r'|"(?:[^"\\]|\\.)*+"?'
    r"|'(?:[^'\\]|\\.[^']{0,8})'"  # a character, not a lifetime
)
_TESTS = {"test", "rstest", "test_case", "quickcheck", "wasm_bindgen_test"}
_MOST_DEPTH = 20


def read(path: str, text: str) -> Source:
    code = scan(text, _STRINGS)
    tests, helpers = [], {}
    for groups, name, attributes, body in _functions(code, range(len(code.words)), (), []):
        assertions = tuple(_assertions(code, body))
        if not any(_name_of(attribute) in _TESTS for attribute in attributes):
            helpers[name] = assertions
            continue
        marks = {mark for attribute in attributes if (mark := _mark(attribute))}
        if returns_early(code, body):
            marks.add(Mark.RETURNS_EARLY)
        snapshots = [code.at(i + 1) for i in body if code.at(i) == "@"]
        tests.append(
            Test(
                path=path,
                name=name,
                groups=groups,
                body=code.text(body),
                assertions=assertions,
                marks=frozenset(marks),
                cases=tuple(each for each in attributes if each[0] in ("case", "test_case")),
                snapshots=tuple(tuple(each.split()) for each in snapshots if each.startswith('"')),
            )
        )
    return Source(tuple(tests), helpers)


def _functions(
    code: Code, span: range, groups: tuple[str, ...], inherited: list[Words]
) -> Iterator[tuple[tuple[str, ...], str, list[Words], range]]:
    attributes: list[Words] = []
    for index in code.level(span):
        word = code.at(index)
        if word == "[" and (content := code.text(code.inside(index))):
            if code.at(index - 1) == "#":
                attributes.append(content)
            elif code.has(index - 2, "#", "!") and content[0] == "cfg":
                inherited = [*inherited[:_MOST_DEPTH], content]
        elif word == "fn" and (block := code.find("{", index)):
            yield groups, code.at(index + 1), inherited + attributes, code.inside(block)
        elif word == "mod" and code.at(index + 2) == "{" and len(groups) < _MOST_DEPTH:
            within = (*groups, code.at(index + 1))
            yield from _functions(code, code.inside(index + 2), within, inherited + attributes)
        elif word in ("{", ";"):
            attributes = []


def _name_of(attribute: Words) -> str:
    """The `test` of `tokio::test(...)`."""
    return attribute[3] if attribute[1:3] == (":", ":") and attribute[3:] else attribute[0]


def _mark(attribute: Words) -> Mark | None:
    match attribute:
        case ("ignore", *_) | ("cfg", "any" | "false" | "FALSE"):
            return Mark.SKIPPED
        case ("should_panic", *_):
            return Mark.EXPECTED_TO_FAIL
        case ("cfg", "test"):
            return None
        case ("cfg", *_):
            return Mark.SKIPPED_SOMETIMES
        case ("cfg_attr", *rest) if "ignore" in rest:
            return Mark.SKIPPED_SOMETIMES
    return None


def _assertions(code: Code, body: range) -> Iterator[Words]:
    index = body.start
    while index < body.stop:
        word = code.at(index)
        if code.has(index, "if", "false", "{"):
            index = code.after(index + 2)
        elif ("assert" in word or word == "panic") and code.at(index + 1) == "!":
            arguments = [code.text(item) for item in code.items(index + 2)]
            is_identity = len(arguments) > 1 and arguments[0] == arguments[1]
            if not is_identity and arguments[:1] != [("true",)]:
                yield code.text(range(index, code.after(index + 2)))
            index = code.after(index + 2)
        else:
            index += 1
