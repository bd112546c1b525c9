import ast
from pathlib import Path

from polypuzzle import vision


def test_every_late_import_on_the_threads_of_pages_takes_its_turn():
    late, guarded = set(), set()
    for path in Path(vision.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            found = {
                (path.name, each.lineno)
                for each in ast.walk(node)
                if isinstance(each, ast.Import | ast.ImportFrom)
            }
            if isinstance(node, ast.FunctionDef):
                late |= found
            elif isinstance(node, ast.With) and ast.unparse(node.items[0]) == "ONE_AT_A_TIME":
                guarded |= found
    assert late and late == guarded
