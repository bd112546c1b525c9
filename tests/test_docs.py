"""The examples in the manual run, and its links lead somewhere."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "samples/README.md", *sorted(ROOT.glob("docs/*/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*?)(?:  # exit (\d+))?\n((?:(?!\$ ).*\n)*)", re.MULTILINE)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def in_a_shell(command):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        capture_output=True,
        text=True,
        env=os.environ | {"PATH": path},
    )
    return done.returncode, done.stdout, done.stderr


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def links(page):
    """The file and the anchor of each link within the repository."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub("`.*?`", "", prose(page)))
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_examples_run_and_print_what_is_shown(page, polypuzzle_command):
    namespace = {"__name__": "__main__"}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        for command, wanted, shown in COMMAND.findall(code) if language == "console" else ():
            program, *words = shlex.split(command)
            if program == "polypuzzle":  # in this process, which has the libraries loaded
                status, out, err = polypuzzle_command("", *words)
            else:
                status, out, err = in_a_shell(command)
            assert status == int(wanted or 0) and "Traceback" not in err, command + err
            assert [line for line in shown.splitlines() if line not in out] == [], command + out


@each_page
def test_links_lead_to_files_and_headings(page):
    assert [path for path, _ in links(page) if not path.exists()] == []
    assert [(path, name) for path, name in links(page) if name and name not in anchors(path)] == []


def test_the_readme_lists_every_page():
    listed = {path for path, _ in links(ROOT / "README.md")}
    assert [page for page in ROOT.glob("docs/**/*.md") if page.resolve() not in listed] == []


def test_every_option_is_in_the_manual():
    import typer

    from polypuzzle.cli import app

    manual = (ROOT / "docs/reference/commands.md").read_text("utf-8")
    for name, command in typer.main.get_command(app).commands.items():
        assert f"## {name}" in manual
        flags = [flag for param in command.params for flag in param.opts if flag[0] == "-"]
        assert [flag for flag in flags if flag not in manual] == []
