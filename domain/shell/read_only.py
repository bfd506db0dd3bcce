"""Programs that only read. A hook asks this first on every call, so it imports nothing."""

MAX_PLAIN_CHARS = 10_000

# These write nothing and start nothing, whatever their arguments.
# fmt: off
_READERS = frozenset({
    ":", "[", "basename", "cat", "cd", "cksum", "cmp", "column", "comm", "cut", "df", "diff",
    "dirname", "du", "echo", "egrep", "false", "fgrep", "fold", "grep", "head", "hexdump", "id",
    "jq", "ls", "md5sum", "nl", "nproc", "od", "paste", "pgrep", "printenv", "ps", "pwd",
    "readlink", "realpath", "rev", "seq", "sha1sum", "sha256sum", "shasum", "sleep", "stat",
    "strings", "tac", "tail", "test", "tr", "true", "type", "uname", "wc", "which", "whoami",
})
_GIT_READERS = frozenset({
    "blame", "cat-file", "check-ignore", "describe", "diff", "diff-tree", "for-each-ref", "grep",
    "log", "ls-files", "ls-tree", "merge-base", "rev-list", "rev-parse", "shortlog", "show",
    "show-ref", "status",
})
# fmt: on
_GIT_LISTINGS = {
    "branch": {"-a", "-r", "-v", "-vv", "--all", "--list", "--show-current"},
    "remote": {"-v"},
    "tag": {"-l", "--list"},
}
# These read unless given one of these short options, or an option that starts in one of these ways.
_WRITING_OPTIONS = {
    "date": ("s", ("--s",)),
    "file": ("C", ("--c",)),
    "find": ("", ("-delete", "-exec", "-ok", "-fprint", "-fls")),
    "git": ("O", ("--ou", "--op", "--ext")),
    "printf": ("v", ()),
    "rg": ("", ("--pre", "--hostname-bin")),
    "sort": ("o", ("--o", "--com")),
    "tree": ("oR", ()),
}
# Their answer is their exit code, so a contract may use them as a check.
_JUDGES = frozenset({"[", "cmp", "diff", "false", "test", "true"})
_JUDGING_OPTIONS = frozenset({"--check", "--exit-code", "--exit-status", "--quiet", "-q"})
_HARMLESS_REDIRECTS = (" 2>&1", " 2>/dev/null", " 2> /dev/null")


def plainly_reads(line: str) -> bool:
    """Whether the line surely does nothing but read. False says nothing."""
    commands = _plain_commands(line) if len(line) <= MAX_PLAIN_CHARS else None
    if commands is None:
        return False
    return all(only_reads(words) and not _judges(words) for words in commands if words)


def only_reads(words: "list[str] | tuple[str, ...]") -> bool:
    """Whether a program with these literal arguments leaves every file as it is."""
    program, *arguments = words
    if program in _READERS:
        return True
    if program == "sed":
        return _sed_prints(arguments)
    if program == "uniq":  # a second file is its output
        return sum(word == "-" or not word.startswith("-") for word in arguments) <= 1
    if program not in _WRITING_OPTIONS or (program == "git" and not _git_reads(arguments)):
        return False
    letters, prefixes = _WRITING_OPTIONS[program]
    short = "".join(word for word in arguments if word[:1] == "-" and word[:2] != "--")
    if any(letter in short for letter in letters):
        return False
    return not any(word.startswith(prefixes) for word in arguments)


def reads_whatever_follows(program: str) -> bool:
    return program in _READERS


def _judges(words: list[str]) -> bool:
    return words[0] in _JUDGES or not _JUDGING_OPTIONS.isdisjoint(words)


def _git_reads(arguments: list[str]) -> bool:
    start = 0
    while start < len(arguments) and arguments[start] in ("-C", "--no-pager"):
        start += 2 if arguments[start] == "-C" else 1
    action, *rest = arguments[start:] or [""]
    if action in _GIT_LISTINGS:
        return _GIT_LISTINGS[action].issuperset(rest)
    if action in ("stash", "worktree"):
        return rest[:1] in (["list"], ["show"])
    return action in _GIT_READERS


def _sed_prints(arguments: list[str]) -> bool:
    """Only `sed -n 10,20p FILE`: other scripts can write files and run commands."""
    script, *files = [word for word in arguments if word != "-n"] or ["?"]
    return not script.strip("0123456789,;$p") and not any(name[:1] == "-" for name in files)


def _plain_commands(line: str) -> list[list[str]] | None:
    """The words of each command, or None if the line needs a real parser."""
    commands: list[list[str]] = [[]]
    word: str | None = None
    text, at = line + "\n", 0
    while at < len(text):
        char, width = text[at], 1
        if char in "'\"":
            end = text.find(char, at + 1)
            quoted = text[at + 1 : end]
            if end < 0 or (char == '"' and ("$" in quoted or "`" in quoted or quoted[-1:] == "\\")):
                return None
            word, width = (word or "") + quoted, end + 1 - at
        elif char in " \t\n;|" or text.startswith("&&", at):
            if word is not None:
                commands[-1].append(word)
            if char not in " \t":
                commands.append([])
            word, width = None, _separator_width(text, at)
        elif char in "$`\\<>(){}&!#" or not char.isprintable():
            return None
        else:
            word = (word or "") + char
        at += width
    return commands


def _separator_width(text: str, at: int) -> int:
    for redirect in _HARMLESS_REDIRECTS:
        if text.startswith(redirect, at) and text[at + len(redirect)] in " \n;|":
            return len(redirect)
    return 2 if text[at] == "&" else 1
