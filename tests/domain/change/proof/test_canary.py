"""A canary leaves its file well formed, and shows its word only when it fires."""

import re
import shutil
import subprocess
import sys

import pytest

from upheld.domain.change.proof.canary import FIRED, mark_of, with_canary
from upheld.domain.change.proof.code import code_of

PYTHON = [sys.executable]


@pytest.mark.parametrize(
    ("command", "name", "content"),
    [
        (PYTHON, "a.py", b"raise SystemExit"),
        (PYTHON, "a.py", b"\xef\xbb\xbfa = 1\r\n"),
        (PYTHON, "a.py", b'"""A."""\nfrom __future__ import (\n    annotations,\n)'),
        (PYTHON, "a.py", b"#!/bin/python\n#coding: latin-1\na = '\xe9'\n"),
        (["sh"], "a.sh", b"#!/bin/sh\nexit 0\n"),
        (["node"], "a.mjs", b"#!/bin/node\nimport 'node:fs'\nprocess.exit(0)"),
        (["ruby"], "a.rb", b"# frozen_string_literal: true\nexit\n__END__\n"),
        (["php"], "a.php", b"<?php\ndeclare(strict_types=1);\nnamespace A;\nreturn [];\n?>"),
        (["cc", "-fsyntax-only"], "a.c", b"int a; // no end of line"),
    ],
)
def test_it_fires(tmp_path, command, name, content):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    marked = with_canary(name, content)
    (tmp_path / name).write_bytes(marked)
    run = subprocess.run([*command, name], cwd=tmp_path, capture_output=True, check=False)
    assert mark_of(name).encode() in re.findall(FIRED, run.stdout + run.stderr)
    assert not re.search(FIRED, marked)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.go", b"//go:build linux\n\npackage a // no end of line"),
        ("a.rs", b"#![no_std]\nfn a() {} // no end of line"),
        ("a.tsx", b"'use client'\nexport const A = () => <p />"),
    ],
)
def test_the_file_still_parses(name, content):
    marked = with_canary(name, content)
    assert code_of(name, marked)
    assert not re.search(rb"//.*canary", marked)


@pytest.mark.parametrize(
    ("before", "after"),
    [(b"<?php /* a */ declare(strict_types=1); namespace A\\B;", b"return [];"), (b"", b"<p>")],
)
def test_in_php_it_follows_the_heading_and_precedes_the_code(before, after):
    pattern = rb"(?s)%b.*throw[^\n]*;\s*(?:\?>)?%b" % (re.escape(before), re.escape(after))
    assert re.fullmatch(pattern, with_canary("a.php", before + after))
