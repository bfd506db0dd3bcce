import pytest

from upheld.domain.built_files import built_from


@pytest.mark.parametrize(
    ("lacking", "ignored", "is_built"),
    [
        ("src/slug.test.ts", "dist/slug.test.js", True),
        ("src/slug.ts", "dist/esm/slug.d.ts.map", True),
        ("src/slug.ts", "dist/slug.test.js", False),
        ("src/Cart.java", "out/Cart$1.class", True),
        ("tests/test_new.py", "build/test_new.py", True),
        ("src/slug/index.ts", "dist/slug/index.js", True),
        ("src/slug/index.ts", "dist/index.js", False),
        ("src/slug/index.ts", "dist/cart/index.js", False),
        ("src/config.py", "src/config.json", False),
        ("docs/data.json", "local/data.json", False),
    ],
)
def test_output_goes_with_its_likeliest_source(lacking, ignored, is_built):
    kept = ["src/index.ts", "src/cart/index.ts"]
    assert built_from({lacking}, kept, [ignored]) == ({ignored} if is_built else set())
