// Where the jobs of a graph go, and the way of each link between them.

/** @typedef {import('./api.js').Row} Row */
/** @typedef {{x: number, y: number, height: number, after: Slot[]}} Slot A job's box, or a gap that links cross. */

export const box = {width: 196, height: 50, across: 272, gap: 22, margin: 8};

/**
 * Each job's column: the one after its furthest upstream job.
 * @param {Row[]} jobs @param {Row[]} links
 */
function columnNumbers(jobs, links) {
  /** @type {Record<string, string[]>} */
  const upstream = Object.fromEntries(jobs.map(job => [job.Job, []]));
  for (const link of links) upstream[link.Downstream].push(link.Upstream);
  /** @type {Record<string, number>} */
  const numbers = {};
  /** @param {string} name @returns {number} */
  function number(name) {
    if (!(name in numbers)) {
      numbers[name] = -1; // Related and disabled links may run in a circle.
      numbers[name] = 1 + Math.max(-1, ...upstream[name].map(number));
    }
    return numbers[name];
  }
  for (const job of jobs) number(job.Job);
  return numbers;
}

/** @param {Slot} slot */
export const middle = slot => slot.y + slot.height / 2;

/**
 * Puts each slot as nearly level with those before it as fits.
 * @param {Slot[]} column
 */
function stack(column) {
  const level = (/** @type {Slot} */ slot) =>
    slot.after.reduce((sum, other) => sum + middle(other), 0) / Math.max(slot.after.length, 1);
  let free = box.margin;
  for (const slot of column.sort((a, b) => level(a) - level(b))) {
    slot.y = Math.max(free, level(slot) - slot.height / 2);
    free = slot.y + slot.height + box.gap;
  }
}

/**
 * A link that skips a column gets a gap in it, since one that went behind a job would seem to end there.
 * @param {Row[]} jobs @param {Row[]} links
 * @returns {{boxes: Slot[], routes: Slot[][], width: number, height: number}} In the order of jobs and links.
 */
export function layOut(jobs, links) {
  const numbers = columnNumbers(jobs, links);
  /** @type {Map<string, Slot>[]} */
  const columns = Array.from({length: Math.max(...Object.values(numbers)) + 1}, () => new Map());
  /** @param {string} name @param {number} column */
  function slot(name, column = numbers[name]) {
    const found = columns[column].get(name) ||
      {x: box.margin + column * box.across, y: 0, height: column === numbers[name] ? box.height : 0, after: []};
    columns[column].set(name, found);
    return found;
  }
  const boxes = jobs.map(job => slot(job.Job));
  const routes = links.map(({Upstream, Downstream}) => {
    const route = [slot(Upstream)];
    for (let column = numbers[Upstream] + 1; column < numbers[Downstream]; ++column) route.push(slot(Upstream, column));
    route.push(slot(Downstream));
    route.slice(1).forEach((next, i) => next.after.push(route[i]));
    return route;
  });
  for (const column of columns) stack([...column.values()]);
  const bottom = Math.max(...columns.flatMap(column => [...column.values()].map(each => each.y + each.height)));
  return {boxes, routes, width: (columns.length - 1) * box.across + box.width + 2 * box.margin,
    height: bottom + box.margin};
}
