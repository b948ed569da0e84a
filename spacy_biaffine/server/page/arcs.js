// The geometry of a tree's arcs. All arcs from one side of a head share a trunk.

const CORNER = 6;
// A trunk leaves its head beside the arrow that arrives there.
const ASIDE = 8;
const TIP = 6;

/** For each word, its trunk's level from 1, above every shorter trunk that it overlaps. */
export function arcLevels(words) {
  const trunks = new Map();
  for (const { id, head } of words.filter((word) => word.head)) {
    const key = `${head} ${id < head}`;
    const trunk = trunks.get(key) ?? { low: head, high: head, ids: [] };
    trunk.low = Math.min(trunk.low, id);
    trunk.high = Math.max(trunk.high, id);
    trunk.ids.push(id);
    trunks.set(key, trunk);
  }
  // By the gap after each word: the highest trunk over it so far.
  const heights = new Array(words.length + 1).fill(0);
  const levels = new Array(words.length).fill(0);
  const shortestFirst = [...trunks.values()].sort((a, b) => a.high - a.low - (b.high - b.low));
  for (const { low, high, ids } of shortestFirst) {
    const level = 1 + Math.max(...heights.slice(low, high));
    heights.fill(level, low, high);
    for (const id of ids) levels[id - 1] = level;
  }
  return levels;
}

/**
 * The line and the tip of an arrow, as SVG paths. `from` and `to` lie along the words, and the
 * root's arrow has no `from`. `point` turns such a place and a height into coordinates.
 */
export function arrow(from, to, height, point) {
  const tip = `M${point(to, 0)} L${point(to - 3.5, TIP)} L${point(to + 3.5, TIP)} Z`;
  if (from === undefined) return { line: `M${point(to, TIP)} L${point(to, height)}`, tip };
  const side = Math.sign(to - from);
  const start = from + side * ASIDE;
  const low = height - CORNER;
  const line = [
    `M${point(to, TIP)} L${point(to, low)}`,
    `Q${point(to, height)} ${point(to - side * CORNER, height)}`,
    `L${point(start + side * CORNER, height)}`,
    `Q${point(start, height)} ${point(start, low)} L${point(start, 0)}`,
  ];
  return { line: line.join(" "), tip };
}
