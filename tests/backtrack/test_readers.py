import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backtrack import InputError
from backtrack.readers import (
    parse_cover,
    parse_crossword,
    parse_graph,
    parse_maze,
    parse_sudokus,
    parse_words,
)

ROWS = ["1.3.5.7.9", ".........", *["..2......"] * 7]
GRID = "".join(ROWS)
RULED = [f"{row[:3]} | {row[3:6]} | {row[6:]}" for row in ROWS]


@pytest.mark.parametrize(
    "text",
    [
        "110\n011",
        "1 1 0 \r\n\r\n0 1 1\r\n",
        "1;1;0;;\n0;1;1;;\n;;;;",
        "[[1, 1, 0],\n [0, 1, 1]]",
        "..#\n#..",
        "# My maze\n. . #\n# . .",
        "2 3\n1 1 0\n0 1 1",
        "S #\n# E",
        "1.0,1.0,0.0\n0.0,1.0,1.0",
        "1.000e+00 1.000e+00 0.000e+00\n0.000e+00 1.000e+00 1.000e+00",
        "```text\n# 1 is free, 0 is blocked\n110\n011\n```",
        "  #\n#",
        "S,,#\n#,,E",
        "My maze;;\n;;#\n#;;",
        "\t\t#\n#\t\t",
        ",1,1,0\n,0,1,1",
        "１１０\n０１１\n\x1a",
    ],
)
def test_maze_as_people_type_it(text):
    maze = parse_maze(text)
    assert (maze.grid, maze.start, maze.goal) == ([[1, 1, 0], [0, 1, 1]], (0, 0), (1, 2))


@pytest.mark.parametrize(
    "text",
    [
        GRID,
        GRID.replace(".", "0") + "  rated 7.5",
        "Grid 01\n" + "\n".join(ROWS) + "\n========",
        "\n".join([*RULED[:3], "----+-----+----", *RULED[3:6], "-" * 9, *RULED[6:]]),
        "\n".join(",".join(row).replace(".", "") for row in ROWS),
        "\n".join(ROWS).replace(".", "-"),
        "\n".join(ROWS).replace("...", "…"),
        "\n".join(ROWS).replace(".", "X"),
        GRID.replace(".", "x"),
        "\n".join(["# 1", *ROWS[:3], "# the middle band", f"{ROWS[3]} # easy", *ROWS[4:]]),
        f"# {GRID[::-1]}\n{GRID}",
        f"quizzes,solutions\n{GRID},{'123456789' * 9}",
        f"7,{'123456789' * 9},{GRID},2.5",
        "\n".join([" *-----------*", *(f" |{row}|" for row in ROWS), " *-----------*"]),
        "\n".join([".---.---.", *RULED[:3], ":---+---:", *RULED[3:], "'---'---'"]),
        "\n".join(["┌───┬───┐", *(f"│{row}│" for row in ROWS), "└───┴───┘"]),
    ],
)
def test_sudoku_as_people_type_it(text):
    assert parse_sudokus(text) == [GRID]
    assert parse_sudokus(f"{text}\n\n{text}") == [GRID, GRID]


@pytest.mark.parametrize(
    "text",
    [
        "New York: Vermont, Maine\nVermont: Maine",
        "# states\nNew York;Vermont;Maine\nvermont;Maine;\n;;",
        '"New York"\t"Vermont"\t"Maine"\nVermont\tMaine',
        "sep=,\nNew York,Vermont,Maine\nVermont,Maine.",
        "New York - Vermont\nNew York - Maine\nVermont - Maine",
        "New York-Vermont\nNew York-Maine\nVermont-Maine",
    ],
)
def test_regions_as_people_type_them(text):
    assert parse_graph(text) == {
        "New York": ["Vermont", "Maine"],
        "Vermont": ["Maine"],
        "Maine": [],
    }


def edges(graph):
    return sorted({"".join(sorted([one, other])) for one in graph for other in graph[one]})


@pytest.mark.parametrize(
    "text",
    [
        "A-B\nB-C\nB-D",
        "A-B, B-C, B-D",
        "A -B\nB- C\nB - D",
        "A = B\nB = C, D",
        "B: A and C and D",
        "A-B B-C\nB-D",
        "A--B\nB->C\nB ↔ D",
        "A-B 5\nB-C 1.5\nB-D 2",
        "A,B,5\nB,C,5\nB,D,0.5",
        "source,target,weight\nA,B,5\nB,C,5\nB,D,5",
        "My map,\n,\nsource,target\nA,B\nB,C\nB,D",
        "Id;Source;Target;Type;Weight\n;A;B;Undirected;1\n2;B;C;;1\n3;B;D;Undirected;1",
        "from to\nA B\nB C\nB D",
        "4 3\nA B\nB C\nB D",
        "[('A', 'B'), ('B', 'C'),\n ('B', 'D')]",
        ",A,B,C,D\nA,0,1,0,0\nB,1,0,1,1\nC,0,1,0,0\nD,0,1,0,0",
        "Borders;;;;\n;A;B;C;D\nA;;x;;\nB;;;x;x\nC;;;;\nD;;;;",
        "  A B C D\nA 0 7 0 0\nB 7 0 2 3\nC 0 2 0 0\nD 0 3 0 0",
        "A B C D\n0 1 0 0\n1 0 1 1\n0 1 0 0\n0 1 0 0",
        "A: 0 1 0 0\nB: 1 0 1 1\nC: 0 1 0 0\nD: 0 1 0 0",
        "| |A|B|C|D|\n|-|-|-|-|-|\n|A|0|1|0|0|\n|B|1|0|1|1|\n|C|0|1|0|0|\n|D|0|1|0|0|",
    ],
)
def test_edges_and_matrices_as_people_type_them(text):
    graph = parse_graph(text)
    assert (sorted(graph), edges(graph)) == (list("ABCD"), ["AB", "BC", "BD"])


@pytest.mark.parametrize(
    ("text", "vertices", "expected", "noted"),
    [
        ("4 3\n1 2\n2 3\n2 4", "1234", ["12", "23", "24"], 1),
        ("4 2\n0 1 9\n1 2 9", "0123", ["01", "12"], 2),
        ("3\n1 2\n2 3", "123", ["12", "23"], 1),
        ("4: 3\n1 2\n2 3\n2 4", "1234", ["12", "23", "24", "34"], 0),
        ("1 2\n2 3\n3 1", "123", ["12", "13", "23"], 0),
        ("1 2 3\n2 1 3\n3 1 2", "123", ["12", "13", "23"], 0),
        ("1 2 0.5\n2 3 4", "123", ["12", "23"], 1),
        ("0 1 0\n1 0 1\n0 1 0", "012", ["01", "12"], 0),
        ("0e+00 1e+00 0e+00\n1e+00 0e+00 0e+00\n0e+00 0e+00 0e+00", "012", ["01"], 0),
        ("3\n0 1 0\n1 0 1\n0 1 0", "012", ["01", "12"], 0),
        ("[[0, 1, 0],\n [1, 0, 1],\n [0, 1, 0]]", "012", ["01", "12"], 0),
        (",1,2,3\n1,0,1,0\n2,1,0,1\n3,0,1,0", "123", ["12", "23"], 0),
        ("p band 3 2\ne 1 2 3\ne 2 3 1\nn 1 4", "123", ["12", "23"], 0),
    ],
)
def test_numbers_that_are_no_vertices(text, vertices, expected, noted):
    notes = []
    graph = parse_graph(text, notes.append)
    assert (sorted(graph), edges(graph), len(notes)) == (list(vertices), expected, noted)


def test_hyphens_within_names_are_kept():
    for text in "Guinea-Bissau: Guinea\nTimor-Leste", "Guinea-Bissau Guinea\nTimor-Leste":
        assert parse_graph(text) == {"Guinea-Bissau": ["Guinea"], "Guinea": [], "Timor-Leste": []}


def test_regions_without_commas():
    assert parse_graph("A B C\nB: C D\nE:") == {
        "A": ["B", "C"],
        "B": ["C", "D"],
        "C": [],
        "D": [],
        "E": [],
    }
    assert parse_graph("New York: Maine\nMaine: New York")["Maine"] == ["New York"]


def test_one_comma_does_not_join_the_names_on_other_lines():
    assert parse_graph("A: B, C\nB: A C")["B"] == ["A", "C"]
    assert parse_graph("Regions, by hand\nA B\nB C\nC A")["A"] == ["B"]


def test_dimacs_keeps_lone_vertices_and_takes_doubled_edge_counts():
    for header in "p edge 3 1", "p col 3 2":
        assert parse_graph(f"c a, b\n{header}\ne 1 2\n") == {"1": ["2"], "2": [], "3": []}


def test_crossword_files():
    assert parse_crossword("a - +\n_ _ #\n") == ["A.#", "..#"]
    assert parse_crossword(",,\n,#,#\n") == parse_crossword(".,.,.,\n.,#,#,\n,,,") == ["...", ".##"]
    assert parse_words("# words\ncat;50\r\nDon't, Éclair") == ["CAT", "DONT", "ÉCLAIR"]


def test_cover_file():
    problem = parse_cover("| a comment\na 1,2 | x\na, x\n1,2\n")
    assert (problem.required, problem.optional) == (["a", "1,2"], ["x"])
    assert problem.options == [["a", "x"], ["1,2"]]


@pytest.mark.parametrize(
    ("parse", "text", "cause"),
    [
        (parse_maze, "11\n1", "line 2 has 1 squares"),
        (parse_maze, "11\n12", "line 2: '2'"),
        (parse_maze, "NaN,1,0\n0,1,1", "line 1: 'N'"),
        (parse_maze, "1.1\n111", "mixes"),
        (parse_maze, "1,,1\n1,1,0", "line 1 has an empty cell"),
        (parse_maze, "0,,\n,,0", "mixes"),
        (parse_maze, "S,#,E\n,#,\n,,", "an outer row or column is empty"),
        (parse_crossword, ",,,notes\n,#,#,", "line 1 has an empty cell"),
        (parse_graph, "A,B,n/a\nB,C,5", "line 2: its numbers are neither"),
        (parse_graph, ",A,B,C\nA,0,?,0\nB,1,0,1\nC,0,1,0", "line 2: its numbers are neither"),
        (parse_crossword, ".,,#\n.,.,.", "line 1 has an empty cell"),
        (parse_sudokus, f"{GRID},{GRID}", "line 1 has 2 grids"),
        (parse_sudokus, "\n".join(ROWS).replace(".", "#"), "'#' is not a mark"),
        (parse_graph, "011\n101\n110", "matrix"),
        (parse_graph, "0 1 1 0\n1 0 1 0\n1 1 0 0", "not square"),
        (parse_graph, "1 2 5\n2 3 5\n3 4 5", "line 1: 5 may be a weight or a neighbour"),
        (parse_graph, "4 9\n1 2\n2 3\n2 4", "count 9 edges, but there are 3"),
        (parse_graph, "A-B\nB C", "line 1: 'A-B' may be a name or an edge"),
        (parse_graph, "A-B-C\nC-A", "line 1: 'A-B-C' may be"),
        (parse_graph, "A - B - C", "line 1: it is not clear"),
        (parse_graph, '{"A": ["B"], "B": ["C"]}', "line 1: it is not clear"),
        (parse_graph, "A: B(5), C(2)\nB: C(1)", "line 1: 'B.5.' seems to hold a weight"),
        (parse_graph, "A:\n  - B\n  - C", "line 2: it is not clear"),
        (parse_graph, "A-B: 5\nB-C: 4", "line 1: 'A-B' may be a name or an edge"),
        (parse_graph, "A borders B", "'borders' does not seem to be a region"),
        (parse_graph, "A: B, C and D\nC: D", "'C and D' may be one name or two"),
        (parse_graph, "AB\nBC\nCA", "no line names two regions"),
        (parse_graph, "Haute-Saône,Côte-d'Or", "hyphen may part names or join one"),
        (parse_maze, "S.\nS.", "2 squares are marked as the start"),
        (parse_maze, "1" * 1_001, "limit"),
        (parse_maze, "1\x001", "not a text file"),
        (parse_sudokus, GRID[:-1], "line 1 has 80 cells"),
        (parse_sudokus, f"{GRID}\nabc{GRID[3:]}", "line 2: 'a'"),
        (parse_sudokus, "\n".join([*ROWS[:8], "Grid 2", *ROWS]), "line 1 has 8 rows"),
        (parse_graph, "p edge 2 1\ne 1 3", "line 2: the vertices are numbered 1 to 2"),
        (parse_graph, "p edge 3 3\ne 1 2", "says 3 edges, but there are 1"),
        (parse_graph, "e 1 2", "line 1: expected `p edge"),
        (parse_graph, "p edge 999999999 0", "limit"),
        (parse_graph, ": B", "line 1: no region"),
        (parse_crossword, "..\n.1", "line 2: '1'"),
        (parse_cover, "a b\na c", "line 2: 'c'"),
    ],
)
def test_bad_text_is_refused_with_its_cause(parse, text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)


@pytest.mark.parametrize("text", ["a\n{0}", "{0} {0}", "{0}\n{0} {0}"])
def test_a_huge_name_does_not_flood_the_message(text):
    with pytest.raises(InputError, match=r"^.{,120}$"):
        parse_cover(text.format("x" * 10_000))


TOKENS = [*"01.#SE,;:|-+ \t\n\n\n²ß٣", "p edge ", "e ", "2 ", "word", ROWS[0], GRID]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(TOKENS) | st.characters()).map("".join))
def test_any_text_is_read_or_refused_in_one_line(text):
    for parse in parse_cover, parse_crossword, parse_graph, parse_maze, parse_sudokus, parse_words:
        try:
            assert parse(text)
        except InputError as error:
            assert len(str(error).splitlines()) == 1
