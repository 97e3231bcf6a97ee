"""Checks the README and the pages under docs/.

usage: manual.py SOURCE BUILD links|options|coverage|syntax   prints what is wrong
       manual.py SOURCE BUILD script PAGE                     prints the commands to run

A block fenced as `sh` is to be run. A second word, as in `sh gpu`, says why it cannot be.
"""

import functools
import re
import shlex
import subprocess
import sys
from pathlib import Path

COMMANDS = ("gpuwrap", "gpuwrap-merge", "gpuwrap-report")
FENCE = re.compile(r"^ *```([^\n]*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
REASONS = ("gpu", "cluster", "setup")
SOURCE, BUILD = Path(sys.argv[1]), Path(sys.argv[2])
PAGES = sorted([*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")])


def blocks(page):
    return [(label.split(), text) for label, text in FENCE.findall(page.read_text())]


def prose(page):
    return FENCE.sub("", page.read_text())


@functools.cache
def complaint(command, option):
    """What the command says to this option alone. Its help would leave some out."""
    return subprocess.run([BUILD / command, option], text=True, capture_output=True).stderr


def command_lines(page):
    for label, text in blocks(page):
        for line in text.replace("\\\n", " ").splitlines():
            if label[:1] in ([], ["sh"]) or line.startswith("$ "):
                yield line
    yield from re.findall(r"`([^`]+)`", prose(page))


def words_of(line):
    lexer = shlex.shlex(line, posix=True, punctuation_chars="|;&")
    lexer.whitespace_split = True
    try:
        return [word.strip("[]") for word in lexer]
    except ValueError:
        return line.split()


def unknown_options(words):
    command, is_value = None, False
    for word in words:
        if command and is_value:
            is_value = False
        elif command and re.match(r"--?\w", word):
            name, equals, _ = word.partition("=")
            if "unknown option" in complaint(command, name):
                yield f"{command} has no option {name}"
            is_value = "needs a value" in complaint(command, name) and not equals
        elif Path(word).name in COMMANDS:
            command = Path(word).name
        elif command == "gpuwrap" or word.startswith(("|", ";", "&")):
            command = None


def options():
    for page in PAGES:
        for line in command_lines(page):
            for problem in unknown_options(words_of(line)):
                yield f"{page.name}: {problem}"


def coverage():
    named = set(re.findall(r"--[\w-]+", " ".join(page.read_text() for page in PAGES)))
    for command in COMMANDS:
        text = subprocess.check_output([BUILD / command, "--help"], text=True)
        for name in re.findall(r"^(?:  -., | {6})(--[\w-]+)", text, re.MULTILINE):
            if name not in named:
                yield f"no page tells of {command} {name}"


def syntax():
    for page in PAGES:
        for label, text in blocks(page):
            if label[:1] != ["sh"]:
                continue
            if not set(label[1:]) <= set(REASONS):
                yield f"{page.name}: {label[1:]} is none of {REASONS}"
            bash = subprocess.run(["bash", "-n"], input=text, text=True, capture_output=True)
            if bash.returncode:
                yield f"{page.name}: {bash.stderr}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def links():
    for page in PAGES:
        for link in re.findall(r"\]\(([^):]+)\)", prose(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page.name}: the link to {link} leads nowhere"


if sys.argv[3] == "script":
    print("".join(text for label, text in blocks(SOURCE / sys.argv[4]) if label == ["sh"]), end="")
else:
    checks = {check.__name__: check for check in (links, options, coverage, syntax)}
    sys.exit("\n".join(checks[sys.argv[3]]()) or None)
