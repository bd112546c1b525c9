from hypothesis import given, settings
from hypothesis import strategies as st

from backtrack import Limits, Meter
from backtrack.problems.maze import Maze, is_valid_route, maze_routes, solve_maze


def maze_of(grid):
    return Maze(grid, (0, 0), (len(grid) - 1, len(grid[0]) - 1))


def routes_by_recursion(maze, route):
    if route[-1] == maze.goal:
        yield route
        return
    for square in maze.neighbours(route[-1]):
        if square not in route:
            yield from routes_by_recursion(maze, (*route, square))


def test_it_tries_right_first_and_marks_what_it_visited():
    _, marks = solve_maze(maze_of([[1, 1, 1, 0], [1, 0, 1, 1], [1, 1, 0, 0], [1, 1, 1, 1]]))
    assert marks == [[3, 2, 2, 0], [3, 0, 2, 2], [3, 3, 0, 0], [1, 3, 3, 3]]


def test_open_square_has_the_published_number_of_routes():
    assert sum(1 for _ in maze_routes(maze_of([[1] * 4] * 4))) == 184


def test_a_large_dead_end_is_searched_only_once():
    grid = [[1] * 30 for _ in range(30)] + [[1] + [0] * 29, [1] * 30]
    for row in grid[1:30]:
        row[1] = 0
    meter = Meter(Limits(nodes=20_000))
    assert len(list(maze_routes(maze_of(grid), meter=meter))) == 1
    assert meter.stopped is None


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(
        st.lists(st.sampled_from([1, 1, 1, 0]), min_size=4, max_size=4), min_size=1, max_size=5
    )
)
def test_routes_agree_with_plain_recursion(grid):
    maze = maze_of(grid)
    routes = list(routes_by_recursion(maze, ((0, 0),))) if grid[0][0] else []
    assert list(maze_routes(maze)) == routes
    assert all(is_valid_route(route, maze) for route in routes)
    assert solve_maze(maze)[0] == next(iter(routes), None)
    shortest = [route for route in routes if len(route) == min(map(len, routes))]
    assert list(maze_routes(maze, shortest=True)) == shortest


def test_checker_rejects_walls_jumps_and_wrong_ends():
    maze = maze_of([[1, 0], [1, 1]])
    for route in [(0, 0), (0, 1), (1, 1)], [(0, 0), (1, 1)], [(0, 0), (1, 0)], []:
        assert not is_valid_route(route, maze)
