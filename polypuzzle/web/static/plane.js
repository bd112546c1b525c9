// Points are [x, y], and a ring is a list of them.

import { minus } from "./panzoom.js";

export { boxOf, centreOf, clamp, distance, middle, minus, plus, times } from "./panzoom.js";

export const pathOf = (rings) => rings.map((ring) => `M${ring.join(" ")}Z`).join("");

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
