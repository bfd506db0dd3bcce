"""Running a command so that it can harm nothing outside its own folders.

- `walls` turns a confinement into real paths.
- `bubblewrap`, `landlock` and `seatbelt` each put a command within those walls.
- `trial` chooses one of them, and trusts it only once it has been seen to refuse.
- `caches` gives tools somewhere to write, and `forwarding` leads allowed ports into bubblewrap.
- `landlock_launcher` is a program of its own, which runs before the command.
"""
