"""Annealing a forest of blocks: joints form and come undone at random, each by its odds.

A wrong block finds no mate, so its last joint soon comes undone. A right one goes on growing, and
each later joint holds the earlier ones in place.
"""

import math

import numpy as np

from polypuzzle.search.compiling import entry_point, kernel
from polypuzzle.search.methods.cuts.kernel.blocks import Forest, draw_joint, join, uniform

CHOICES = 10.0  # the edges that a block offers to a joint, on its two sides together
SPARE = 6  # blocks: the last few roots have many forms to try, which all count as rivals
FIRMEST = 8.0  # the log odds of joints that hold a block too firmly for it to be worth a look
# A piece that is nearly symmetric may lie the wrong way round deep in a block, and keep that from
# growing. So now and then a tree is split down to a random depth, whatever the odds.
SPLIT, DEEPER = 0.002, 0.85
STEP_WORK = 20  # besides a look at each loose block
STAY, ALONE = -2, -1


@kernel
def _free(forest: Forest, row: int) -> None:
    """Undo every joint above a block."""
    blocks, chain, above = forest.blocks, forest.chain[0], forest.blocks[row].parent
    while above >= 0:
        block = blocks[above]
        blocks[block.first].parent = blocks[block.second].parent = -1
        block.size, above = 0, block.parent
        chain.roots += 1
        chain.evidence -= block.evidence


@kernel
def _survey(forest: Forest, choice_cost: float) -> int:
    """List the roots, and then the blocks that are loosely held. Returns their number."""
    blocks, loose, heat, count = forest.blocks, forest.loose, forest.chain[0].heat, 0
    for row in range(len(blocks)):
        if blocks[row].size and blocks[row].parent < 0:
            loose[count], blocks[row].hold = row, 1.0
            count += 1
    done, firmest = 0, math.exp(-FIRMEST / heat)
    while done < count:
        block = blocks[loose[done]]
        done += 1
        if block.first < 0:
            continue
        hold = block.hold * math.exp((choice_cost - block.evidence) / heat)
        if hold > firmest:
            loose[count], loose[count + 1] = block.first, block.second
            blocks[block.first].hold = blocks[block.second].hold = hold
            count += 2
    return count


@kernel
def _mark(forest: Forest, row: int, marked: bool) -> None:
    while row >= 0:
        forest.blocks[row].marked, row = marked, forest.blocks[row].parent


@kernel
def _draw_mate(forest: Forest, row: int, count: int, choice_cost: float) -> int:
    """Draw what becomes of a block: a mate among `count` loose ones, or STAY, or ALONE."""
    blocks, chain = forest.blocks, forest.chain[0]
    block, mate, total, fee = blocks[row], ALONE, 1.0, math.exp(-choice_cost / chain.heat)
    if block.parent >= 0 and blocks[block.parent].parent >= 0:
        total += 1 / block.hold
        mate = STAY if uniform(chain) * total > 1 else ALONE
    _mark(forest, row, True)
    for number in forest.loose[:count]:
        other = blocks[number]
        if other.marked:
            continue
        key = block.key ^ other.key
        memo = forest.memo[np.int64(key >> np.uint64(40)) & len(forest.memo) - 1]
        if memo.key != np.uint32(key):
            memo.key, memo.odds = np.uint32(key), draw_joint(forest, row, np.int64(number))
        if not memo.odds > 0:
            continue
        top = other
        while top.parent >= 0 and not blocks[top.parent].marked:
            top = blocks[top.parent]
        if top.parent != row:  # or it is a part of this block
            odds = memo.odds * fee * other.hold / top.hold  # joints above both come undone anyway
            total += odds
            if uniform(chain) * total < odds:
                mate = number
    _mark(forest, row, False)
    return mate


@kernel
def _keep_if_best(forest: Forest) -> None:
    """Each joint pays for its choice among the roots that there were, whatever their order."""
    chain = forest.chain[0]
    rivals = chain.roots + SPARE
    worth = chain.evidence + math.lgamma(rivals + 1) + rivals * math.log(CHOICES)
    if worth > chain.best:
        chain.best = worth
        for row in range(len(forest.blocks)):
            block, kept = forest.blocks[row], forest.best[row]
            if block.key != kept.key or block.size != kept.size:
                for p in range(0, block.size, 2):
                    forest.best_corners[row, p] = forest.corners[row, p]
            forest.best[row] = block


@entry_point
def anneal(forest: Forest, work: int) -> None:
    """Redraw the mates of blocks, until so much work is done."""
    blocks, chain = forest.blocks, forest.chain[0]
    count, choice_cost = 0, 0.0
    chain.work = 0
    while chain.work < work:
        if count and uniform(chain) < SPLIT:
            row = np.int64(forest.loose[int(uniform(chain) * chain.roots)])
            while blocks[row].first >= 0 and uniform(chain) < DEEPER:
                row = blocks[row].first if uniform(chain) < 0.5 else blocks[row].second
            _free(forest, row)
            count = 0
        if count == 0:
            choice_cost = math.log(CHOICES * (chain.roots + SPARE)) - chain.bonus
            count = _survey(forest, choice_cost)
        row = np.int64(forest.loose[int(uniform(chain) * count)])
        chain.work += count + STEP_WORK
        mate = _draw_mate(forest, row, count, choice_cost)
        if mate == STAY or (mate == ALONE and blocks[row].parent < 0):
            continue
        count = 0
        _free(forest, row)
        if mate >= 0 and draw_joint(forest, min(row, mate), max(row, mate)) > 0:
            _free(forest, mate)
            unused = len(blocks) // 2
            while blocks[unused].size:
                unused += 1
            join(forest, forest.joint[0], unused)
            chain.work += blocks[unused].size ** 2
            chain.roots -= 1
            chain.evidence += blocks[unused].evidence
            _keep_if_best(forest)
