"""What is picked out of an experiment's output."""

import pytest

from upheld.domain.change.proof.output_marks import MAX_MARKS, MarkReader, missing_names


@pytest.mark.parametrize(
    "line",
    [
        "ImportError: cannot import name 'mean' from 'shop'",
        "ModuleNotFoundError: No module named 'shop.mean'",
        "TypeError: total() got an unexpected keyword argument 'mean'",
        "TypeError: (0 , shop.mean) is not a function",
        "Error: Cannot find module '../src/mean.js'",
        "SyntaxError: The module './a.js' does not provide an export named 'mean'",
        "./a_test.go:4:2: undefined: shop.mean",
        "error[E0432]: unresolved import `shop::mean`",
        "  symbol:   method mean(int)",
        "NoMethodError: undefined method `mean' for nil",
    ],
)
def test_each_language_says_which_name_is_missing(line):
    assert missing_names(line) == ["mean"]


def test_a_wrong_value_is_no_missing_name():
    assert missing_names("AssertionError: assert mean([1]) is not None") == []


def test_a_canary_is_seen_once_however_the_output_is_cut():
    output = b"Error: upheld_canary_0123abcd\n" * 2
    for cut in range(len(output)):
        reader = MarkReader()
        reader.feed(output[:cut])
        reader.feed(output[cut:])
        assert reader.finish("").canaries == ["0123abcd"]


def test_only_so_many_clues_are_kept():
    log = "".join(f"undefined: name{number}\n" for number in range(2 * MAX_MARKS))
    assert len(MarkReader().finish(log).missing_names) == MAX_MARKS
