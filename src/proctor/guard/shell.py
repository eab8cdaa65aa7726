"""What a shell command would read and write, as far as its words show. Nothing is run."""

import glob
import os
import re
import shlex
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import Literal, NamedTuple

HUMAN = ("decide", "amend", "sign")
_PREFIXES = {"sudo", "env", "command", "exec", "time", "nohup", "xargs", "then", "do", "else", "{"}
_TALKERS = {"echo", "printf", "git", "gh", "ls", "stat", "test", "[", "du", "find"}
_SEARCHERS = {"grep", "rg", "cat", "head", "tail", "sed", "awk", "man", "tee"}
_REMOVERS = {"rm", "rmdir", "unlink", "shred", "mv", "chmod", "chown"}
_WRITERS = {"tee", "truncate", "touch", "patch", "sponge", "dd"}
_COPIERS = {"cp", "ln", "install", "rsync", "mv"}
_HEREDOC = re.compile(r"""([^\n]*)<<-?\s*['"]?(\w+)['"]?([^\n]*)\n(.*?)\n\s*\2(?:\n|$)""", re.S)
_OPENS = re.compile(
    r"""open\(\s*['"]([^'"]+)['"]\s*,\s*(?:mode=)?['"](?:[wax]|r\+)"""
    r"""|['"]([^'"]+)['"]\s*\)\.(?:write_|unlink)"""
    r"""|(?:remove|unlink|rmtree|writeFileSync|\.to_\w+)\(\s*['"]([^'"]+)"""
)


class Use(NamedTuple):
    kind: Literal["read", "write", "remove", "decide"]
    what: str
    """An absolute path, or the command that is for a person."""


def uses(script: str, cwd: Path, depth: int = 0) -> Iterator[Use]:
    def paths(word: str) -> list[str]:
        path = os.path.join(cwd, os.path.expanduser(word.replace("$PWD", str(cwd))))
        if braces := re.fullmatch(r"([^{}]*)\{([^{}]*,[^{}]*)\}([^{}]*)", word):
            return [p for one in braces[2].split(",") for p in paths(braces[1] + one + braces[3])]
        return [path, *islice(glob.iglob(path), 1000)] if word and "\0" not in word else []

    def inner(code: str) -> Iterator[Use]:
        """A script inside a word: for a shell, or for another language."""
        yield from uses(code, cwd, depth + 1) if depth < 4 else ()
        for word in re.findall(r"""['"]([^'"\s]+)['"]""", code):
            yield from (Use("read", path) for path in paths(word))
        for groups in _OPENS.findall(code):
            yield from (Use("remove", path) for path in paths("".join(groups)))

    for head, _, _, body in _HEREDOC.findall(script):
        if not {"cat", "tee", "git"} & set(re.split(r"\W+", head)):
            yield from inner(body)
    outer, previous = list[Path](), cwd
    for words, targets, brackets in _commands(_HEREDOC.sub(r"\1 \3\n", script)):
        for bracket in brackets:  # a `cd` ends with its subshell
            cwd = outer.pop() if bracket == ")" and outer else cwd
            outer += [cwd] * (bracket == "(")
        for code in re.findall(r"\$\(([^()]*)\)", " ".join(words)):
            yield from inner(code)
        yield from (Use("write", path) for target in targets for path in paths(target))
        while words and (words[0] in _PREFIXES or re.match(r"\w+=|-", words[0])):
            words = words[1:]
        if not words:
            continue
        program, operands = os.path.basename(words[0]), [w for w in words[1:] if w[:1] != "-"]
        if program == "cd":
            previous, cwd = cwd, Path(next(iter(paths(operands[0])), cwd)) if operands else previous
        if program not in _TALKERS | _SEARCHERS:
            yield from _for_a_person(words)
            for word in operands if program != "proctor" else ():
                yield from inner(word) if re.search(r"[\s(]", word) else ()
        if program not in _TALKERS and not (program == "proctor" and "holdout" in operands):
            read = re.sub(r"--exclude[\w-]*[=\0][^\0]*", "", "\0".join(words[1:])).split("\0")
            read = [w for w in read if not (program in ("grep", "rg") and [w] == operands[:1])]
            yield from (Use("read", p) for w in read for p in paths(w.rpartition("=")[2]))
        for kind, word in _written(program, words[1:], operands, cwd):
            yield from (Use(kind, path) for path in paths(word))


def _commands(script: str) -> Iterator[tuple[list[str], list[str], str]]:
    """Each simple command's words, the files that its output goes to, and the marks before it."""
    lexer = shlex.shlex(script.replace("\\\n", " "), posix=True, punctuation_chars="();<>|&\n`")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        tokens = list(lexer)
    except ValueError:  # an open quote, as in a comment
        tokens = re.findall(r"""[();<>|&\n`]+|[^\s();<>|&`'"]+""", script)
    words: list[str] = []
    targets: list[str] = []
    marks = ""
    for before, token in zip(["", *tokens], [*tokens, ";"], strict=True):
        if before in (">", ">>", "&>", "&>>", ">|", "<>"):
            targets.append(token)
        elif token.strip("();<>|&\n`"):
            words.append(token)
        elif not set(token) & set("<>"):
            yield words, targets, marks
            words, targets, marks = [], [], token


def _for_a_person(words: list[str]) -> Iterator[Use]:
    for index, word in enumerate(words):
        if os.path.basename(word) in ("proctor", "proctor.exe") and not {"-h", "--help"} & set(
            words
        ):
            rest = words[index + 1 :]
            while rest and rest[0].startswith("-C"):
                rest = rest[2 if rest[0] == "-C" else 1 :]
            if rest and (
                rest[0] in HUMAN or any(w.startswith(("--in-person", "--import")) for w in rest)
            ):
                yield Use("decide", f"proctor {rest[0]}")


def _written(
    program: str, words: list[str], operands: list[str], cwd: Path
) -> Iterator[tuple[Literal["write", "remove"], str]]:
    if program in _COPIERS and len(operands) > 1:
        *operands, target = operands
        into = os.path.isdir(cwd / target)
        for source in operands:
            yield "write", os.path.join(target, os.path.basename(source)) if into else target
    in_place = program in ("sed", "perl", "yq") and any(re.match(r"-\w*i|--in", w) for w in words)
    in_place |= "--write" in words
    yield from (
        ("write", word)
        for flag, word in pairwise(words)
        if flag in ("-o", "--output") and program not in _SEARCHERS
    )
    if program in _WRITERS or in_place:
        yield from (("write", w.removeprefix("of=")) for w in operands if not w.startswith("if="))
    if program in _REMOVERS:
        yield from (("remove", word) for word in operands)
    if program == "git" and operands[:1] in (["rm"], ["mv"], ["checkout"], ["restore"]):
        yield from (("write", word) for word in operands[1:] if "--staged" not in words)
    if program == "git" and operands[:1] == ["clean"] and any(re.match(r"-\w*f", w) for w in words):
        yield from (("remove", word) for word in operands[1:] or ["."])
    if program == "find" and {"-delete", "rm"} & set(words):
        yield from (("write", word) for word in operands[:1])
