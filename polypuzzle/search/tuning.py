"""The numbers of the polygon search's policy: what is tried, how hard, and for how long.

A few also reach the verdict, which asks them what is convincing or most of a puzzle, but none can
make it pass a result that `verify` refuses. Work is counted in nodes, lengths are fractions of
sqrt(frame area), and merit is in log odds. A pair is a range to draw from, and a longer tuple a
choice. benchmarks/portfolio.py measures what a change here does.
"""

from dataclasses import dataclass

Range = tuple[float, float]
Choice = tuple[float, ...]


@dataclass(frozen=True)
class Tuning:
    # Accounts
    task_cost: int = 100  # to set a task up and to judge its outcome
    least_effort: int = 100  # of a walk, or that cost would be most of it
    alone: int = 250  # work done one task at a time: threads only slow an easy solve down
    convincing: float = 30.0  # merit that chance does not reach
    evident: float = 1.5  # nor, among few pieces, this much for each
    progress: float = 2.5  # a smaller rise in merit is none

    # Patience: the work for each piece, without progress, before the search gives up
    least_look: int = 2000  # in all, besides, while there is no answer
    short_look: int = 200  # when a fault of the puzzle is plain
    second_look: int = 400  # for a proof's best arrangement, and as the unit for a doubtful answer
    long_look: int = 3000  # when there is one sign of a fault
    longest_look: int = 30_000  # for an answer, however doubtful
    scattered_look: Range = (30, 700)  # for more than the picture gives: of polygons, and of curves
    small_look: float = 150.0  # times `branching` for each piece: few pieces are soon exhausted
    branching: float = 2.0
    most_branchings: int = 30  # by when no search would end anyway
    mostly: float = 0.75  # the share of pieces that must be placed before the rest are given up
    closer_doubt: float = 1.03  # earns a short look, for an answer that a finer model may better
    exact_doubt: float = 2.0  # of a loose answer, while an exact one is likely
    rim_doubt: float = 1.4  # of a frameless answer: a misplaced rim piece leaves no gap to show it

    # Error models
    ladder: Choice = (0.002, 0.004, 0.001, 0.0004, 0.007)  # noises, most common first
    next_rung: float = 0.85  # the odds of each against the last
    small_piece: float = 0.095  # smaller pieces need finer cutting, so the ladder shrinks,
    finest_ladder: float = 0.3  # down to this share
    noisiest: float = 0.06  # of a piece's size: with more noise, any piece fits anywhere
    noises_in_tolerance: float = 5.0
    growths: Range = (-0.001, 0.008)  # areas that need more or less than this show no kerf
    usual_growths: tuple[Range, ...] = ((0.0, 0.3), (0.002, 0.1))  # and their odds
    none_astray: float = 0.2  # on those odds, if the areas leave no room for a missing piece
    play: float = 0.3  # the odds of precise pieces that lie loose in their tray
    photo_growth: float = 0.0014  # the least that a lens's errors are as large as
    clear_growth: float = 0.0004  # a wide kerf and a rough edge have the same causes,
    noise_per_growth: float = 2.0  # so a clear kerf hints at the noise,
    off_hint: float = 0.1  # and leaves other noises these odds
    unlikely_exact: float = 0.5  # the odds of exact outlines against measured ones,
    likely_exact: float = 12.0  # if the areas agree to rounding,
    surely_exact: float = 100.0  # and if they agree fully
    twin_edges: float = 2.0  # the same with no frame, if edges have twins to all their digits
    lenient_exact: float = 0.25  # of those, the share of walks that need not fill the frame
    likely: float = 1 / 3  # of the best odds, for the second best model to get a first descent too
    fading: int = 80_000  # an unlikely model that is right shows it early: its odds square by then
    hopeless: float = 0.03  # the share left to a model that has found nothing where another has
    finer: float = 0.7  # a noise must fall to this share to be worth a model of its own
    much_finer: float = 0.35  # or to this, if the arrangement that shows it is no answer
    noise_step: float = 1.15  # between the noises that tasks use, so that they share their boards

    # Kinds of puzzle
    many: int = 60  # pieces: with more, only evidence can lead the way
    most_contact: float = 0.8  # how far contact counts, among half as many or fewer
    nearly_all: float = 0.9  # with this share of many pieces placed, what is wrong is local

    # Fresh walks
    lattice_nodes: int = 10  # for each piece, by which the openings are ordered
    annealing_nodes: int = 13
    outward_nodes: int = 15
    pairing_nodes: int = 20
    runner_up_nodes: int = 9  # a descent under the second best model wins less often than a beam
    first_width: int = 8  # a narrow beam mends most slips of a descent
    effort: Range = (0.0, 0.35)  # of all that the method has spent on the model: walks grow wider
    worth_a_board: int = 5  # nodes for each piece: a smaller walk keeps its model as it is
    noise_spread: Range = (0.8, 1.25)
    scale_spread: float = 0.01  # between frame and pieces, in one photo
    most_states: int = 60_000  # in one walk: its width times its depth
    wide_moves: int = 50  # under noise a wide walk ends after so many moves; repairs carry it on
    narrow_nodes: int = 10  # for each piece, besides
    narrowing: int = 4  # of a walk that only finishes what blocks or a cluster began
    jitter: float = 0.3
    contrasts: Choice = (0.4, 1.0)
    anchors: tuple[int, ...] = (1, 2, 2, 3)
    breadths: tuple[int, ...] = (16, 32)  # and half the width more, up to `most_breadth`
    most_breadth: int = 50
    print_breadth: int = 400  # the least among printed pieces
    dead_corner_penalties: Choice = (0.0, 8.0)
    strict_contact_bonuses: Choice = (1.0, 3.0, 4.0)
    strict_size_bonuses: Choice = (0.0, 2.0, 6.0)
    strict_corner_penalties: Choice = (0.0, 0.5)
    slope_turns: float = 0.85  # the share that keep to a grid, if there is one that corners lie on
    long_piece: float = 0.8  # a piece so long gets walks of its own, which place it first,
    deadlines: tuple[int, ...] = (1, 1, 2)  # or after so many others at most,
    long_effort: int = 6000  # and of which many narrow ones do better than a wide one
    strict_retreats: int = 3  # a strict walk may make so many times the nodes of one descent

    # Shares of the work, against 1 for the beam
    strict_beam_share: float = 2.0
    long_share: float = 2.0
    cuts_share: float = 2.5
    square_cuts_share: Range = (1.0, 20.0)  # among square corners, if cuts are bent and straight
    cells_share: float = 1.0
    sweep_share: float = 0.5
    lattice_share: float = 4.0
    repair_share: Range = (2.0, 5.0)  # before and after an arrangement convinces
    local_repair_share: float = 20.0  # when what is wrong is local
    exact_repair_share: float = 3.0  # while a strict search is the better hope
    contact_share: Range = (8.0, 4.0)  # likewise, times how far contact counts
    slice_nodes: int = 4000  # one task of a complete search: about a tenth of a second
    camera_rounds: tuple[int, int] = (
        3,
        2,
    )  # of fitting a jigsaw's cameras: with few pieces, and many
    camera_nodes: int = 80  # for each polygon, of the search whose joints they are fitted to
    grid_share: float = 3.0
    grid_patience: Range = (12, 3)  # fruitless tasks that end a grid: of tiles, and of a jigsaw

    # Joining pieces into blocks
    fewest_to_join: int = 7
    most_to_pair: int = 150  # under noise, more pieces are paired too slowly
    pair_odds: Choice = (-1.0, 2.5, 0.4)  # the least log odds of a pair: low, high and likeliest
    sure_pair_odds: Range = (0.5, 2.5)  # the same, where contact counts
    block_nodes: int = 500  # few blocks are cheap to search widely
    heat: Range = (0.95, 1.3)
    annealing_effort: float = 2.5  # times that of the walk which follows
    guillotine_turns: Range = (0.3, 0.9)  # of the annealings of straight cuts: any, and square
    guillotine_nodes: int = 2  # times as long, for they have less evidence
    last_joint_odds: Range = (0.0, 3.0)

    # Repairs
    repair_effort: Range = (0.3, 0.7)  # as a power of the work so far: many small repairs do best
    wider_repairs: float = 2.5  # times that more, where contact does not count
    trust: Range = (0.5, 2.0)  # times a convincing merit, for the kerf that it shows to be used
    annealing_turns: Range = (0.7, 0.3)  # of the joinings, where contact does not count, and does
    patience: int = 6  # the fewest fruitless repairs that end an incumbent,
    patience_work: int = 200  # and one more for each root of so much work
    best_turns: Range = (0.2, 0.6)  # the share of repairs for the best, stalled and rising
    setback: float = 3.0  # the mean fall in value that a rival accepts, to get out of a rut
    local_repairs: float = 0.6  # the share that clear a spot, when the fault is local
    joins_first: Range = (0.5, 0.8)  # the share that join the loose pieces first, if few or many
    noise_factors: Choice = (0.3, 0.75, 1, 1, 1.33, 1.7)
    rough_share: float = 0.8  # with so many placed, the rest may be measured far worse:
    rough_turns: float = 0.2  # this share of the repairs
    rough_factor: Range = (1.5, 2.5)  # allow for this much more noise
    rescaling_turns: float = 0.2  # the share that try a photo's frame at another scale
    rewinding: Choice = (0.2, 1.0, 0.85)  # the share of moves kept: low, high and likeliest
    loose_cover: Range = (0.5, 0.95)  # a piece with less of its outline in contact is taken off,
    layers: tuple[int, ...] = (0, 0, 1, 1, 2)  # and so many layers behind it,
    layer_share: Range = (0.4, 1.0)  # in part
    spots: tuple[int, ...] = (1, 2, 3)  # cleared at once,
    spot_share: float = 0.25  # each of up to this share of the pieces
    surrounded_cover: Range = (0.8, 0.97)  # such a piece is of one cluster with its neighbours,
    surrounded_turns: float = 0.7  # this often;
    joint_gain: Range = (-3.0, 2.0)  # and so are two that match, with this much evidence
    seats: tuple[int, ...] = (3, 24, 24)  # corners compared for a cluster: few give a second best

    # Repairs that value contact
    contact_bonus: Range = (0.6, 1.3)  # the evidence for a piece-size of contact
    filling: float = 8.0  # the contact that a mean piece's area is worth, so large ones go in
    contact_noise: Range = (0.010, 0.016)  # of a piece's size: room, but not too much
    contact_patience: int = 16  # the most, since contact gives no evidence to build on
    contact_anchors: tuple[int, ...] = (2, 3)
    contact_size_bonus: Range = (0.0, 2.0)
    contact_margin: float = 100.0


TUNING = Tuning()
