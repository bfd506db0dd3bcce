from upheld.domain.change.trace.go import Block, go_statements, spots_run
from upheld.domain.change.trace.outline import statements_of, with_probes
from upheld.domain.change.trace.trees import clean_tree

CART = """package cart
import "fmt"
type Cart[T any] struct{}
var limit = 3
var show = func() { fmt.Print() }
func (c *Cart[T]) Add(n int) int {
	if m := n; m > limit { return 0 } else if m < 0 { return 1 }
	defer func() { show() }()
	return n
}
"""


def test_statements_belong_to_their_named_function():
    found = statements_of("cart.go", CART.encode())
    assert [(*each.spot, each.function and each.function.name) for each in found] == [
        (4, 0, None),
        (5, 0, None),
        (5, 1, "show"),
        *((7, order, "Cart.Add") for order in range(4)),
        (8, 0, "Cart.Add"),
        (8, 1, "Cart.Add"),
        (9, 0, "Cart.Add"),
    ]
    assert with_probes("cart.go", CART.encode()) is None


def test_a_statement_has_run_if_it_starts_in_a_block_that_has():
    blocks = [Block((6, 34), (7, 23), has_run=True), Block((7, 23), (7, 35), has_run=False)]
    statements = go_statements(clean_tree("cart.go", CART))
    assert spots_run(statements, blocks) == {(4, 0), (5, 0), (7, 0)}
