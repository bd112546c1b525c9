"""Sliding and turning pieces out of each other, by damped Gauss-Newton steps on their contacts."""

from polypuzzle.search.compiling import Array, Record
from polypuzzle.search.methods.nest.kernel.options import inlined, kernel, signed
from polypuzzle.search.methods.nest.kernel.overlap import FAR, cost, place
from polypuzzle.search.methods.nest.kernel.records import Layout, Shapes, WorkingSpace
from polypuzzle.search.methods.nest.tuning import Guidance

STEP, RESIDUAL, DIRECTION, PRODUCT, DIAGONAL = range(5)
BACKING = 3.0  # a harmful step is tried again so many times shorter, and damped as much more,
MOST_TRIES = 4  # so often
SOLVED = 1e-4  # of its first squared residual, at which a system is solved well enough


@inlined
def copy(source: Record, target: Record) -> None:
    target.x, target.y, target.angle = source.x, source.y, source.angle
    target.flipped, target.present = source.flipped, source.present


@inlined
def _back(start: float, stop: float) -> float:
    return start + (stop - start) / BACKING


@inlined
def _arm(contact: Record, pose: Record, radius: float) -> float:
    """How far a contact moves along its normal as a body turns by one radius of arc."""
    return ((contact.x - pose.x) * contact.ny - (contact.y - pose.y) * contact.nx) / radius


@kernel
def _step(contacts: Array, body: int, pose: Record, radius: float, damping: float) -> None:
    """Move one pose so as best to undo its contacts: three equations, by Cramer's rule."""
    xx = xy = xt = yy = yt = tt = gx = gy = gt = 0.0
    for contact in contacts:
        x, y, t, w = contact.nx, contact.ny, _arm(contact, pose, radius), contact.weight
        push = w * (contact.depth if contact.first == body else -contact.depth)
        xx, xy, xt = xx + w * x * x, xy + w * x * y, xt + w * x * t
        yy, yt, tt = yy + w * y * y, yt + w * y * t, tt + w * t * t
        gx, gy, gt = gx + push * x, gy + push * y, gt + push * t
    extra = damping * (xx + yy + tt) / 3 + 1 / FAR
    a, b, c = xx + extra, yy + extra, tt + extra
    cxx, cxy, cxt = b * c - yt * yt, xt * yt - xy * c, xy * yt - xt * b
    cyy, cyt, ctt = a * c - xt * xt, xy * xt - a * yt, a * b - xy * xy
    scale = 1 / (a * cxx + xy * cxy + xt * cxt)
    pose.x += (cxx * gx + cxy * gy + cxt * gt) * scale
    pose.y += (cxy * gx + cyy * gy + cyt * gt) * scale
    pose.angle += (cxt * gx + cyt * gy + ctt * gt) * scale / radius


@kernel
def refine(
    shapes: Shapes,
    layout: Layout,
    space: WorkingSpace,
    tuning: Guidance,
    body: int,
    pose: Record,
    rival: float,
) -> float:
    """Move one pose downhill among the others, while it may yet beat `rival`. Gives its cost."""
    cursor, radius, trial = layout.cursor[0], shapes.bodies[body].radius, space.saved[body]
    copy(pose, trial)
    least, damping = FAR, tuning.first_damping
    for _ in range(tuning.refining_steps):
        place(shapes, space, body, trial)
        cursor.contacts = 0
        now = cost(shapes, layout, space, body, signed(0), least, True)
        if now >= least:
            trial.x, trial.y = _back(pose.x, trial.x), _back(pose.y, trial.y)
            trial.angle, damping = _back(pose.angle, trial.angle), BACKING * damping
            continue
        gain, least = least - now, now
        copy(trial, pose)
        if now <= cursor.allowed or gain < tuning.least_gain * now:
            break
        if now - tuning.hope * gain > rival:
            break
        _step(space.contacts[: cursor.contacts], body, trial, radius, damping)
        damping *= tuning.easing
    return least


@kernel
def measure(shapes: Shapes, layout: Layout, space: WorkingSpace) -> float:
    """The weighted overlap of the whole layout. Lists its contacts, and sums the plain overlap."""
    cursor, total = layout.cursor[0], 0.0
    cursor.contacts, cursor.overlap = 0, 0.0
    for body in range(shapes.loose):
        place(shapes, space, body, layout.poses[body])
    for body in range(shapes.loose):
        if layout.poses[body].present:
            total += cost(shapes, layout, space, body, body + 1, FAR, True)
    return total


@inlined
def _push(vector: Array, contact: Record, force: float) -> None:
    first, second = vector[contact.first], vector[contact.second]
    first[0] += force * contact.nx
    first[1] += force * contact.ny
    first[2] += force * contact.first_arm
    second[0] -= force * contact.nx
    second[1] -= force * contact.ny
    second[2] -= force * contact.second_arm


@kernel
def _aim(shapes: Shapes, layout: Layout, space: WorkingSpace, damping: float, turns: int) -> None:
    """The step that best undoes all contacts at once, by conjugate gradients.

    The row after the loose bodies stands for all that is fixed, and its direction stays zero.
    """
    loose, contacts = shapes.loose, space.contacts[: layout.cursor[0].contacts]
    vectors = space.vectors
    step, residual, direction = vectors[STEP], vectors[RESIDUAL], vectors[DIRECTION]
    product, diagonal = vectors[PRODUCT], vectors[DIAGONAL]
    for body in range(loose + 1):
        for axis in range(3):
            step[body, axis] = residual[body, axis] = direction[body, axis] = 0.0
            diagonal[body, axis] = 1 / FAR
    for contact in contacts:
        first = contact.first = min(contact.first, loose)
        second = contact.second = loose if contact.second < 0 else min(contact.second, loose)
        one, two = min(first, loose - 1), min(second, loose - 1)
        contact.first_arm = _arm(contact, layout.poses[one], shapes.bodies[one].radius)
        contact.second_arm = _arm(contact, layout.poses[two], shapes.bodies[two].radius)
        _push(residual, contact, contact.weight * contact.depth)
        diagonal[first, 0] += contact.weight / 2
        diagonal[second, 0] += contact.weight / 2
    before = 0.0
    for turn in range(turns):
        size = 0.0
        for body in range(loose):
            for axis in range(3):
                size += residual[body, axis] ** 2 / diagonal[body, 0]
        if turn == 0:
            enough = SOLVED * size
        if size <= enough:
            break
        keep, before = size / before if turn else 0.0, size
        for body in range(loose):
            for axis in range(3):
                way = residual[body, axis] / diagonal[body, 0] + keep * direction[body, axis]
                direction[body, axis], product[body, axis] = way, damping * diagonal[body, 0] * way
        for contact in contacts:
            ours, theirs = direction[contact.first], direction[contact.second]
            closing = (ours[0] - theirs[0]) * contact.nx + (ours[1] - theirs[1]) * contact.ny
            closing += ours[2] * contact.first_arm - theirs[2] * contact.second_arm
            _push(product, contact, contact.weight * closing)
        curve = 0.0
        for body in range(loose):
            for axis in range(3):
                curve += direction[body, axis] * product[body, axis]
        for body in range(loose):
            for axis in range(3):
                step[body, axis] += size / curve * direction[body, axis]
                residual[body, axis] -= size / curve * product[body, axis]
        layout.cursor[0].work += len(contacts) + 2 * loose


@kernel
def relax(shapes: Shapes, layout: Layout, space: WorkingSpace, tuning: Guidance) -> None:
    """Move all pieces together while that helps much or, in a promising layout, at all."""
    cursor, poses, damping = layout.cursor[0], layout.poses, tuning.joint_damping
    least, step = measure(shapes, layout, space), space.vectors[STEP]
    for _ in range(tuning.relaxing_steps):
        if cursor.overlap <= cursor.allowed:
            return
        _aim(shapes, layout, space, damping, tuning.conjugate_turns)
        for body in range(shapes.loose):
            copy(poses[body], space.saved[body])
        length, now = 1.0, FAR
        for _ in range(MOST_TRIES):
            for body in range(shapes.loose):
                pose, was = poses[body], space.saved[body]
                pose.x, pose.y = was.x + length * step[body, 0], was.y + length * step[body, 1]
                pose.angle = was.angle + length * step[body, 2] / shapes.bodies[body].radius
            now = measure(shapes, layout, space)
            if now < least:
                break
            length, damping = length / BACKING, damping * BACKING
        is_promising = cursor.overlap < tuning.promising * cursor.least
        if now > (1 - (tuning.deep_fall if is_promising else tuning.fall)) * least:
            return
        least, damping = now, damping * tuning.easing
