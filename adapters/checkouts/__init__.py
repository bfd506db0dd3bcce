"""The Checkouts port on disk: relocated copies of a work tree, outside the repository.

A link to the user's environment would run their code and not the copy's, and tools would write
through it. So the environment is copied too, and the paths inside it are changed.

- `copy_store` says where copies are kept, who may use one, and when it goes.
- `survey` lists what is in a folder, and `mirror` writes what differs.
- `relocation` changes paths, `outside_python` deals with an environment that is not in the project,
  and `history` gives the copy a `.git`.
- `copy` puts these together.
"""
