"""The examples in the manual run, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_examples_run(page, workplace):
    namespace = {"__name__": "__main__"}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        elif language == "console":
            for command in re.findall(r"^\$ ((?:.*\\\n)*.*)", code, re.MULTILINE):
                wanted = re.search(r"# exit (\d+)$", command)
                done = subprocess.run(
                    ["bash", "-o", "pipefail", "-c", command],
                    capture_output=True,
                    text=True,
                    env=os.environ | {"PATH": path},
                    timeout=300,
                )
                assert done.returncode == (int(wanted[1]) if wanted else 0), command + done.stderr
                assert "Traceback" not in done.stderr, command + done.stderr


@each_page
def test_links_lead_to_files(page):
    prose = re.sub("`.*?`", "", BLOCK.sub("", page.read_text("utf-8")))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_option_is_in_the_manual():
    import typer

    from polypuzzle.cli import app

    manual = (ROOT / "docs/reference/commands.md").read_text("utf-8")
    for name, command in typer.main.get_command(app).commands.items():
        assert f"## {name}" in manual
        flags = [flag for param in command.params for flag in param.opts if flag[0] == "-"]
        assert [flag for flag in flags if flag not in manual] == []
