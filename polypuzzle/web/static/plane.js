// Points are [x, y], and a ring is a list of them.

export const plus = (a, b) => [a[0] + b[0], a[1] + b[1]];
export const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];
export const times = (a, factor) => [a[0] * factor, a[1] * factor];
export const middle = (a, b) => times(plus(a, b), 0.5);
export const distance = (a, b) => Math.hypot(...minus(a, b));
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export const pathOf = (rings) => rings.map((ring) => `M${ring.join(" ")}Z`).join("");

export function boxOf(ring) {
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  for (const point of ring) {
    for (const axis of [0, 1]) {
      box[axis] = Math.min(box[axis], point[axis]);
      box[axis + 2] = Math.max(box[axis + 2], point[axis]);
    }
  }
  return box;
}

export function contains(ring, [x, y]) {
  let inside = false;
  ring.forEach(([ax, ay], index) => {
    const [bx, by] = ring.at(index - 1);
    if (ay > y !== by > y && x < ax + ((y - ay) * (bx - ax)) / (by - ay)) inside = !inside;
  });
  return inside;
}

// How sharply a ring turns at a corner, in radians.
export function turnAt(ring, index) {
  const [ax, ay] = minus(ring[index], ring.at(index - 1));
  const [bx, by] = minus(ring[(index + 1) % ring.length], ring[index]);
  return Math.abs(Math.atan2(ax * by - ay * bx, ax * bx + ay * by));
}

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
