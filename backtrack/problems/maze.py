"""Find a way through a maze of free and blocked squares."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from backtrack import engine
from backtrack.errors import InputError
from backtrack.meter import Meter
from backtrack.problem import Problem
from backtrack.problems import Square
from backtrack.walk import Walk

Route = tuple[Square, ...]

BLOCKED, FREE, VISITED, ON_ROUTE = range(4)
STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))  # right, down, left, up


@dataclass(frozen=True)
class Maze:
    """`grid` holds 1 for a free square and 0 for a blocked one.

    >>> Maze([[1, 0], [1, 1]], start=(0, 0), goal=(1, 1)).neighbours((0, 0))
    [(1, 0)]
    """

    grid: Sequence[Sequence[int]]
    start: Square
    goal: Square

    def __post_init__(self) -> None:
        for name, square in ("start", self.start), ("goal", self.goal):
            if not self._holds(square):
                raise InputError(
                    f"the {name} {square[0]},{square[1]} is outside the maze. "
                    "Rows and columns count from 0."
                )

    def _holds(self, square: Square) -> bool:
        return 0 <= square[0] < len(self.grid) and 0 <= square[1] < len(self.grid[square[0]])

    def is_free(self, square: Square) -> bool:
        return self._holds(square) and self.grid[square[0]][square[1]] != BLOCKED

    def neighbours(self, square: Square) -> list[Square]:
        around = ((square[0] + down, square[1] + right) for down, right in STEPS)
        return list(filter(self.is_free, around))


class MazeWalk(Problem[Square]):
    """Step right, down, left or up, but never onto a visited square.

    A square stays visited after a retreat, until a route is found past the squares that hemmed
    it in. So no dead end is searched twice, and still every route is found (Johnson's method).

    >>> engine.count(MazeWalk(Maze([[1, 1, 1]] * 3, start=(0, 0), goal=(2, 2))))
    12
    """

    def __init__(self, maze: Maze) -> None:
        self.maze = maze

    def start(self) -> None:
        self.visited: set[Square] = set()
        self.hemmed_in: dict[Square, set[Square]] = defaultdict(set)
        self.fruitful = 0  # a route has been found through this many squares of the path

    def choices(self, path: Sequence[Square]) -> list[Square]:
        return self.maze.neighbours(path[-1]) if path else [self.maze.start]

    def promising(self, path: Sequence[Square]) -> bool:
        return self.maze.is_free(path[-1]) and path[-1] not in self.visited

    def goal(self, path: Sequence[Square]) -> bool:
        return bool(path) and path[-1] == self.maze.goal

    def apply(self, path: Sequence[Square]) -> None:
        self.visited.add(path[-1])
        if self.goal(path):
            self.fruitful = len(path)

    def undo(self, path: Sequence[Square]) -> None:
        if len(path) > self.fruitful:
            for neighbour in self.maze.neighbours(path[-1]):
                self.hemmed_in[neighbour].add(path[-1])
            return
        self.fruitful = len(path) - 1
        released = [path[-1]]
        while released:
            square = released.pop()
            self.visited.discard(square)
            released += self.hemmed_in.pop(square, ())


class ShortestWalk(MazeWalk):
    """Only the steps that bring the goal nearer, by distances measured breadth first.

    >>> engine.count(ShortestWalk(Maze([[1, 1, 1]] * 3, start=(0, 0), goal=(2, 2))))
    6
    """

    def __init__(self, maze: Maze, meter: Meter | None = None) -> None:
        super().__init__(maze)
        self.distance = {maze.goal: 0} if maze.is_free(maze.goal) else {}
        queue, meter = deque(self.distance), meter or Meter()
        while queue and maze.start not in self.distance and meter.add(0):
            square = queue.popleft()
            for neighbour in maze.neighbours(square):
                if neighbour not in self.distance:
                    self.distance[neighbour] = self.distance[square] + 1
                    queue.append(neighbour)

    def promising(self, path: Sequence[Square]) -> bool:
        if len(path) == 1:
            return path[0] in self.distance
        return self.distance.get(path[-1]) == self.distance[path[-2]] - 1


def solve_maze(
    maze: Maze, *, shortest: bool = False, meter: Meter | None = None
) -> tuple[Route | None, list[list[int]]]:
    """The first route or None, and the grid with visited squares marked 2 and the route 3.

    >>> maze = Maze([[1, 1], [1, 1]], start=(0, 0), goal=(1, 1))
    >>> solve_maze(maze)
    (((0, 0), (0, 1), (1, 1)), [[3, 3], [1, 3]])
    """
    walk = Walk(ShortestWalk(maze, meter) if shortest else MazeWalk(maze))
    route = next(walk.solutions(meter or Meter()), None)
    assert isinstance(walk.problem, MazeWalk)
    return route, mark(maze, route or (), walk.problem.visited)


def maze_routes(
    maze: Maze, *, shortest: bool = False, meter: Meter | None = None
) -> Iterator[Route]:
    """Every route that does not cross itself, or every shortest one.

    >>> maze = Maze([[1, 1], [1, 1]], start=(0, 0), goal=(1, 1))
    >>> list(maze_routes(maze))
    [((0, 0), (0, 1), (1, 1)), ((0, 0), (1, 0), (1, 1))]
    """
    return engine.solutions(ShortestWalk(maze, meter) if shortest else MazeWalk(maze), meter=meter)


def mark(maze: Maze, route: Sequence[Square], visited: set[Square]) -> list[list[int]]:
    """The grid, with the visited squares marked 2 and the route 3.

    >>> mark(Maze([[1, 1], [1, 0]], (0, 0), (1, 0)), route=[(0, 0), (1, 0)], visited={(0, 1)})
    [[3, 2], [3, 0]]
    """
    marks = [list(row) for row in maze.grid]
    for squares, value in (visited, VISITED), (route, ON_ROUTE):
        for row, column in squares:
            marks[row][column] = value
    return marks


def is_valid_route(route: Sequence[Square], maze: Maze) -> bool:
    """Whether `route` steps from the start to the goal over free squares, none of them twice.

    >>> maze = Maze([[1, 1], [1, 1]], start=(0, 0), goal=(1, 1))
    >>> is_valid_route([(0, 0), (1, 1)], maze)
    False
    """
    return (
        len(set(route)) == len(route) > 0
        and (route[0], route[-1]) == (maze.start, maze.goal)
        and all(map(maze.is_free, route))
        and all(abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1 for a, b in pairwise(route))
    )
