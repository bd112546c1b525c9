"""How a task varies its walk and its error model. No one way suits all, so they are drawn."""

from dataclasses import replace

from polypuzzle.search.geometry.error_model import ErrorModel, balanced, deficit
from polypuzzle.search.geometry.instance import Instance
from polypuzzle.search.hypotheses import rounded
from polypuzzle.search.methods.walk.board import WalkBoard
from polypuzzle.search.methods.walk.walk import ALL, Plan
from polypuzzle.search.methods.walk.walking import board_for
from polypuzzle.search.task import Work
from polypuzzle.search.tuning import TUNING


def is_movable(instance: Instance) -> bool:
    """Whether a cluster may be moved to another corner of a frame."""
    return bool(instance.frame) and not instance.hints


def contact_share(instance: Instance) -> float:
    """How far contact should count beside evidence, from 0 to 1.

    Where matches are cheap, as among rectangles, only a full frame tells right from wrong. That
    takes many tries, so the share falls with the count of pieces.
    """
    few = min(1.0, max(0.0, 2 * (1 - len(instance.pieces) / TUNING.many)))
    return TUNING.most_contact * few * (bool(instance.frame) and not instance.cutting.cells)


def draw_plan(
    work: Work,
    board: WalkBoard,
    placed: int,
    strict: bool,
    effort: float,
    contact_bonus: float = 0.0,
) -> Plan:
    """A walk that takes about `effort` nodes, with so many pieces already placed."""
    pick, depth = work.random.choice, max(1, board.pieces - placed)
    wide = min(depth, TUNING.wide_moves) if board.model.noisy else depth
    width = int(2 + min(effort, TUNING.most_states) / wide)
    plan = Plan(
        width=width,
        nodes=(width + 1) * (wide + 1) + TUNING.narrow_nodes * depth,
        jitter=TUNING.jitter,
        seed=work.random.getrandbits(30),
        by_slopes=bool(board.frame and board.slopes) and work.random.random() < TUNING.slope_turns,
    )
    if strict:
        return replace(
            plan,
            strict=True,
            retreat=True,
            contrast=pick(TUNING.contrasts),
            nodes=TUNING.strict_retreats * plan.nodes,
            breadth=ALL if board.pieces < TUNING.many else max(TUNING.breadths) * width,
            contact_bonus=pick(TUNING.strict_contact_bonuses),
            size_bonus=pick(TUNING.strict_size_bonuses),
            weak_corner_penalty=pick(TUNING.strict_corner_penalties),
        )
    if contact_bonus:
        return replace(
            plan,
            contact_bonus=contact_bonus,
            size_bonus=work.random.uniform(*TUNING.contact_size_bonus),
            anchors=pick(TUNING.contact_anchors),
            margin=TUNING.contact_margin,
        )
    return replace(
        plan,
        anchors=pick(TUNING.anchors),
        contrast=pick(TUNING.contrasts),
        dead_corner_penalty=pick(TUNING.dead_corner_penalties),
        breadth=pick(TUNING.breadths) + min(width // 2, TUNING.most_breadth),
        margin=plan.margin + min(width, plan.margin),
    )


def narrowed(plan: Plan) -> Plan:
    """For the walk that finishes what another step began, and so can prove nothing."""
    return replace(plan, strict=False, retreat=False, width=1 + plan.width // TUNING.narrowing)


def varied_board(work: Work, model: ErrorModel, effort: float) -> WalkBoard:
    """The board of a model or, for a walk that is worth a board of its own, of one like it."""
    pieces = len(work.instance.pieces)
    if model.noisy and work.goal.noises and effort > TUNING.worth_a_board * pieces:
        whole = model.growth == deficit(work.instance)  # or it is for a set that lacks pieces
        model = replace(model, noise=model.noise * work.random.uniform(*TUNING.noise_spread))
        model = rounded(rescaled(work, model) if whole else model)
    return board_for(work, model)


def rescaled(work: Work, model: ErrorModel) -> ErrorModel:
    """In a photo, the areas are explained as well by another kerf and another scale.

    The walls and shadows of a thick frame only ever hide its opening, so larger is likelier.
    """
    instance = work.instance
    if not (instance.resizable and instance.puzzle.scale_known) or work.goal.standard.kerf:
        return model
    spread = 2 * TUNING.scale_spread / sum(instance.perimeters)
    growth = abs(work.random.gauss(max(deficit(instance), 0) + spread, spread))
    return balanced(instance, replace(model, growth=growth))
