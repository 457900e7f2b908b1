// The links between jobs, drawn from left to right.

import {list} from './api.js';
import {address, card, heading, html, jobSearch, note, searched, svg} from './dom.js';
import {live} from './live.js';
import {statusOf} from './overview.js';

/** @typedef {import('./api.js').Row} Row */
/** @typedef {{x: number, y: number}} Point */

const box = {width: 196, height: 50, across: 272, down: 72, margin: 8, letters: 22};
/** @type {Row} */
const kinds = {stream: 'starts', dependency: 'is awaited by', group: 'is a member of', related: 'admits files for'};

/**
 * Puts each job in the column after its furthest upstream job, and as nearly level with its upstream jobs as fits.
 * @param {Row[]} jobs @param {Row[]} links
 */
function layOut(jobs, links) {
  const upstream = new Map(jobs.map(job => [job.Job, /** @type {string[]} */ ([])]));
  const before = (/** @type {string} */ name) => upstream.get(name) || [];
  for (const link of links) before(link.Downstream).push(link.Upstream);

  /** @type {Map<string, number>} */
  const depths = new Map();
  /** @param {string} name @returns {number} */
  function depth(name) {
    if (!depths.has(name)) {
      depths.set(name, -1); // Related and disabled links may run in a circle.
      depths.set(name, 1 + Math.max(-1, ...before(name).map(depth)));
    }
    return Number(depths.get(name));
  }
  /** @type {string[][]} */
  const columns = [];
  for (const name of upstream.keys()) (columns[depth(name)] = columns[depth(name)] || []).push(name);

  /** @type {Record<string, Point>} */
  const places = {};
  const level = (/** @type {string} */ name) => {
    const placed = before(name).filter(other => other in places);
    return placed.reduce((sum, other) => sum + places[other].y, 0) / Math.max(placed.length, 1);
  };
  columns.forEach((names, column) => {
    let y = box.margin - box.down;
    for (const name of names.sort((a, b) => level(a) - level(b))) {
      y = Math.max(y + box.down, level(name));
      places[name] = {x: box.margin + column * box.across, y};
    }
  });
  return places;
}

/** @param {Row} link @param {Point} from @param {Point} to */
function arrow(link, from, to) {
  // Two jobs often have links of several kinds, which must not hide each other.
  const offset = box.height / 2 + [0, 10, -10, 18][Object.keys(kinds).indexOf(link.Kind)];
  const [x1, y1, x2, y2] = [from.x + box.width, from.y + offset, to.x, to.y + offset];
  const bend = (box.across - box.width) / 2;
  const turn = Math.max(x1, x2 - 2 * bend);
  return svg('path', {
    class: `link ${link.Kind} ${link.Enable === '0' ? 'off' : ''}`,
    d: `M${x1} ${y1}H${turn}C${turn + bend} ${y1} ${x2 - bend} ${y2} ${x2 - 1} ${y2}m-6 -4l6 4l-6 4`,
  }, svg('title', {}, `${link.Upstream} ${kinds[link.Kind]} ${link.Downstream}`));
}

/** @param {Row} job @param {Point} at */
function node(job, at) {
  const name = job.Job.length > box.letters ? `${job.Job.slice(0, box.letters - 1)}…` : job.Job;
  const state = `${statusOf(job)} ${job.Last_TXDate}${job.Enable === '0' ? ', disabled' : ''}`;
  return svg('a', {class: `node ${statusOf(job).toLowerCase()}`, href: address('job', {job: job.Job})},
    svg('title', {}, `${job.Job}\n${job.Description}`),
    svg('rect', {...at, width: box.width, height: box.height, rx: 8}),
    svg('text', {x: at.x + 12, y: at.y + 21, class: 'name'}, name), svg('text', {x: at.x + 12, y: at.y + 38}, state));
}

/**
 * Draws the chosen jobs and their direct neighbours.
 * @param {Row[]} chosen @param {Row[]} all @param {Row[]} links
 */
export function graph(chosen, all, links) {
  if (chosen.length === 0) return note('There are no such jobs.');
  const names = new Set(chosen.map(job => job.Job));
  const drawn = links.filter(link => names.has(link.Upstream) || names.has(link.Downstream));
  for (const link of drawn) names.add(link.Upstream).add(link.Downstream);
  const jobs = all.filter(job => names.has(job.Job));
  const places = layOut(jobs, drawn);
  const width = Math.max(...Object.values(places).map(at => at.x)) + box.width + box.margin;
  const height = Math.max(...Object.values(places).map(at => at.y)) + box.height + box.margin;
  return html('div', {class: 'scroll'}, svg('svg', {class: 'graph', width, height},
    ...drawn.map(link => arrow(link, places[link.Upstream], places[link.Downstream])),
    ...jobs.map(job => node(job, places[job.Job]))));
}

const legend = () => html('p', {class: 'legend'}, ...Object.keys(kinds).map(kind => html('span', {},
  svg('svg', {width: 32, height: 8}, svg('path', {class: `link ${kind}`, d: 'M0 4H26'})), kind)));

/** @param {Row} fields */
export const graphView = fields => [
  heading('Dependency graph', jobSearch('graph', fields)),
  live(() => Promise.all([list('jobs'), list('links')]),
    ([jobs, links]) => [card('', graph(searched(jobs, fields), jobs, links), legend())]),
];
