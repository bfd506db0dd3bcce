"""The statements of a JavaScript or TypeScript file."""

from tree_sitter import Node

from upheld.domain.change.languages.syntax import SyntaxTree, line_of, text_in
from upheld.domain.change.trace.statements import Function, Statement
from upheld.domain.change.trace.trees import statements_in

LISTS = {"program", "statement_block", "switch_case", "switch_default"}  # of statements

_LOOPS = {"for_statement", "for_in_statement", "while_statement", "do_statement", "with_statement"}
_VARIABLES = {"lexical_declaration", "variable_declaration"}
_ALWAYS_ACT = _LOOPS | {
    f"{word}_statement"
    for word in ("if", "switch", "try", "return", "throw", "break", "continue", "labeled")
}
_CLASSES = {"class", "class_declaration", "abstract_class_declaration"}
_FIELDS = {"field_definition", "public_field_definition"}
_DECLARED = {"function_declaration", "generator_function_declaration"}
_EXPRESSED = {"arrow_function", "function_expression", "generator_function"}
_WRAPPERS = {"parenthesized_expression", "as_expression", "satisfies_expression"}
_NEUTRAL = {"import_statement", "empty_statement"}
_ERASED = {"type_alias_declaration", "interface_declaration", "ambient_declaration"}
_NAME_FIELDS = {
    "variable_declarator": "name",
    "assignment_expression": "left",
    "pair": "key",
    "method_definition": "name",
    "field_definition": "property",
    "public_field_definition": "name",
}
_LONGEST_NAME = 60


def javascript_statements(tree: SyntaxTree) -> dict[Node, Statement]:
    return statements_in(tree, _is_statement, _function_of)


def has_only_types(tree: SyntaxTree) -> bool:
    def is_erased(node: Node) -> bool:
        declared = node.child_by_field_name("declaration") or node
        is_of_types = node.type == "export_statement" and tree.words(node)[1] == "type"
        return is_of_types or declared.type in _ERASED or tree.words(node) == ("export", "{", "}")

    members = [each for each in tree.members(tree.root) if each.type not in _NEUTRAL]
    return bool(members) and all(map(is_erased, members))


def is_arrows_body(node: Node) -> bool:
    parent = node.parent
    return parent is not None and parent.type == "arrow_function" and _is(node, "body")


def _is(node: Node, field: str) -> bool:
    return node.parent is not None and node.parent.child_by_field_name(field) == node


def _is_statement(node: Node) -> bool:
    if node.parent is None:
        return False
    if is_arrows_body(node):
        return node.type != "statement_block"
    place = node.parent.type
    stands_alone = (
        place in LISTS
        or place == "else_clause"
        or (place == "if_statement" and _is(node, "consequence"))
        or (place in _LOOPS and _is(node, "body"))
    )
    return stands_alone and _acts(node) and not _is_ambient(node)


def _acts(node: Node) -> bool:
    """Whether it does more than to import, or to declare a type, a function or an empty name."""
    if node.type == "export_statement":
        if declared := node.child_by_field_name("declaration"):
            return _acts(declared)
        return _is_computed(node.child_by_field_name("value"))
    if node.type == "expression_statement":
        value = node.named_children[0]
        if value.type == "assignment_expression" and node.parent and node.parent.type == "program":
            return _is_computed(value.child_by_field_name("right"))
        return value.type not in ("string", "internal_module")  # a directive, a namespace
    if node.type in _VARIABLES:
        return any(_is_computed(each.child_by_field_name("value")) for each in node.named_children)
    if node.type in _CLASSES:
        body = node.child_by_field_name("body")
        fields = [each for each in body.named_children if each.type in _FIELDS] if body else []
        return any(_is_computed(each.child_by_field_name("value")) for each in fields)
    if node.type == "enum_declaration":
        return node.children[0].type != "const"  # which the compiler writes out where it is used
    return node.type in _ALWAYS_ACT


def _is_computed(value: Node | None) -> bool:
    return value is not None and value.type not in _EXPRESSED


def _is_ambient(node: Node) -> bool:
    """Whether it is within `declare`, where no code may stand."""
    around = node.parent
    while around and around.type != "ambient_declaration":
        around = around.parent
    return around is not None


# Names


def _function_of(tree: SyntaxTree, node: Node, outer: Function | None) -> Function | None:
    if node.type in _DECLARED:
        name = text_in(node.child_by_field_name("name"))
    elif node.type == "method_definition":
        name = _given_name(node)
    elif node.type in _EXPRESSED:
        name = _name_of_value(node) or ("" if outer else _name_of_callback(node))
    else:
        return None
    parameters = node.child_by_field_name("parameters")
    defaults = (tree.words(each) for each in tree.members(parameters))
    signature = tuple(words[words.index("=") :] for words in defaults if "=" in words)
    return Function(_short(name), line_of(node), signature, outer) if name else None


def _holder(value: Node) -> Node | None:
    holder = value.parent
    while holder and holder.type in _WRAPPERS:
        holder = holder.parent
    return holder


def _name_of_value(value: Node) -> str:
    """That of the variable or member which holds it."""
    holder = _holder(value)
    if holder and holder.type == "export_statement":
        return text_in(value.child_by_field_name("name")) or "default"
    return _given_name(holder) if holder and holder.type in _NAME_FIELDS else ""


def _given_name(holder: Node) -> str:
    name = text_in(holder.child_by_field_name(_NAME_FIELDS[holder.type])).strip("'\"")
    name = name.replace(".prototype.", ".").removeprefix("this.")
    owner = ""
    if (members := holder.parent) and members.type == "object":
        owner = _name_of_value(members)
    elif members and members.type == "class_body" and (kind := members.parent):
        owner = text_in(kind.child_by_field_name("name")) or _name_of_value(kind)
    name = f"{owner}.{name}" if owner and owner != "default" else name
    return name.removeprefix("module.exports.").removeprefix("exports.")


def _name_of_callback(function: Node) -> str:
    """Outside any function there is none for it to belong to, so it goes by its call."""
    arguments = _holder(function)
    if not (arguments and arguments.type == "arguments" and (call := arguments.parent)):
        return ""
    first = arguments.named_children[0]
    label = text_in(first) if first.type in ("string", "template_string") else ""
    if not label and (name := _name_of_value(call)):
        return name  # as in `const Cart = memo(() => …)`
    callee = call.child_by_field_name("function") or call.child_by_field_name("constructor")
    return f"{_callee(callee)}({label})"


def _callee(node: Node | None) -> str:
    """Of a chain of calls, only the last."""
    is_chained = node is not None and node.type == "member_expression" and "(" in text_in(node)
    return text_in(node.child_by_field_name("property") if node and is_chained else node)


def _short(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
