"""Checks the README and the pages under docs/.

usage: manual.py SOURCE BUILD links|options|coverage|syntax   prints what is wrong
       manual.py SOURCE BUILD script PAGE                     prints the commands to run

A block fenced as `sh` is to be run. A second word, as in `sh gpu`, says why it cannot be.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

COMMANDS = ("gpuwrap", "gpuwrap-merge", "gpuwrap-report")
FENCE = re.compile(r"^ *```([^\n]*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
OPTION = re.compile(r"^(?:  | {6})(-\S+(?:, -\S+)*)( \S)?", re.MULTILINE)
REASONS = ("gpu", "cluster", "setup")
SOURCE, BUILD = Path(sys.argv[1]), Path(sys.argv[2])
PAGES = sorted([*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")])


def blocks(page):
    return [(label.split(), text) for label, text in FENCE.findall(page.read_text())]


def prose(page):
    return FENCE.sub("", page.read_text())


def options_of(command):
    """Maps each name of an option to whether it takes a value."""
    text = subprocess.check_output([BUILD / command, "--help"], text=True)
    found = OPTION.findall(text)
    return {name: bool(value) for names, value in found for name in names.split(", ")}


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


def unknown_options(words, known):
    command, is_value = None, False
    for word in words:
        if command and is_value:
            is_value = False
        elif command and re.match(r"--?\w", word):
            name, equals, _ = word.partition("=")
            if name not in known[command]:
                yield f"{command} has no option {name}"
            is_value = known[command].get(name) and not equals
        elif Path(word).name in COMMANDS:
            command = Path(word).name
        elif command == "gpuwrap" or word.startswith(("|", ";", "&")):
            command = None


def options():
    known = {command: options_of(command) for command in COMMANDS}
    for page in PAGES:
        for line in command_lines(page):
            for problem in unknown_options(words_of(line), known):
                yield f"{page.name}: {problem}"


def coverage():
    named = set(re.findall(r"--[\w-]+", " ".join(page.read_text() for page in PAGES)))
    for command in COMMANDS:
        for name in options_of(command):
            if name.startswith("--") and name not in named:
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
