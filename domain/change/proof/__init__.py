"""Asking about a change by experiment: a check is run on other trees, in a copy of the project.

`split` divides the changed files into tests, source and settings. Each question then runs the
check with one part put back as it was.

| Module | Question | What is run |
|---|---|---|
| `failure` | Is this failure new? | the base |
| `without_change` | Does a test need the change? | present tests, old source |
| `can_fail` | Can a test that turned green still fail? | it, after `rewriting` |
| `harness` | Did the harness make it pass? | old fixtures and settings, new source |
| `expectations` | Do the old tests still hold? | old tests, new source |
| `unrun` | Does any check run the new tests? | old tests, to compare the counts |
| `loaded_files` | Does any test load this file? | the file, with a `canary` in it |
| `clean` | Does it pass from a clean checkout? | no ignored files |
| `hunks` | Does any test notice each hunk? | one hunk undone |

`inquiry` asks them in turn, and `variants` runs one check for them. Four rules keep an honest
change from being accused:

1. The copy must first give the work tree's own result, confined as every experiment is.
2. A result that would be held against the change must come twice.
3. That nothing failed means nothing, unless a canary shows that the copy runs its own code.
4. Whatever cannot be settled is told with its cause and its cure, and held against nobody.
"""
