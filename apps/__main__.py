"""The `upheld` program."""

import sys


def main() -> int:
    from upheld.cli.program import run

    return run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
