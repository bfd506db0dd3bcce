"""What a run depended on beside its tree: programs, packages, variables and ignored files.

Each run here gets a `Stamp` of those as it left them. It is stale once the present differs.

1. A stamp holds more than matters, since that is cheap. Only for a part that differs is it asked
   whether the project uses it, which takes a search.
2. What the checks themselves write is no part of it, or each run would make the last one stale.
3. A dependency folder is stamped by its installer's list. It is too large to stamp file by file,
   so it is searched for a file that is newer than the run, and only if something may have written.

A stamp names files and variables of this machine, so it stays in the private store.
"""
