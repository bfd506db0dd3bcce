"""The `upheld` program."""

import gc
import os
import sys


def main() -> int:
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & {*sys.argv}:
        gc.disable()  # a hook's life is short, and mostly spent on imports
        from upheld.hosts import entry

        os._exit(entry.main())  # all is written, and the agent would wait for the interpreter's end

    from upheld.cli.program import run

    return run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
