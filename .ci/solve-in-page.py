"""Has the installed `polypuzzle serve` solve its sample scans, by the requests of its page."""

import json
import re
import subprocess
import time
from urllib.request import ProxyHandler, build_opener

command = ["polypuzzle", "serve", "--no-browser", "--folder", "puzzles"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    address = server.stdout.readline().split()[-1]

    def ask(path, body=None):
        data = None if body is None else json.dumps(body).encode()
        return build_opener(ProxyHandler({})).open(address + path, data).read().decode()

    try:
        for path in [*re.findall(r'"(static/.*?)"', ask("")), "static/panzoom.js"]:
            ask(path)
        puzzle = "puzzles/" + json.loads(ask("puzzles", {}))["id"]
        for action, body in (("sample", {"name": "scans"}), ("search", {})):
            ask(f"{puzzle}/{action}", body)
            while (state := json.loads(ask(puzzle)))["activity"]:
                time.sleep(0.2)
        guide = ask(f"{puzzle}/answers/{state['answer']['number']}/guide.html")
        assert "Solved: 16 of 16" in guide
    finally:
        server.terminate()
print("The page solves the sample scans.")
