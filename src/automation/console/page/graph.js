// The links between jobs, drawn from left to right.

import {list} from './api.js';
import {address, card, heading, html, jobSearch, note, searched, svg} from './dom.js';
import {box, layOut, middle} from './layout.js';
import {live} from './live.js';
import {statusOf} from './overview.js';

/** @typedef {import('./api.js').Row} Row */
/** @typedef {import('./layout.js').Slot} Slot */

const mostLetters = 20;
/** @type {Row} */
const kinds = {stream: 'starts', dependency: 'is awaited by', group: 'is a member of', related: 'admits files for'};

/** @param {Row} link @param {Slot[]} route */
function arrow(link, route) {
  // Two jobs often have links of several kinds, which must not hide each other.
  const offset = [0, 9, -9, 17][Object.keys(kinds).indexOf(link.Kind)];
  const y = (/** @type {Slot} */ slot) => middle(slot) + offset;
  const bend = (box.across - box.width) / 2;
  const hops = route.slice(1).map((to, i) => {
    const x = route[i].x + box.width;
    return `H${x}C${x + bend} ${y(route[i])} ${to.x - bend} ${y(to)} ${to.x - 1} ${y(to)}`;
  });
  return svg('path', {
    class: `link ${link.Kind} ${link.Enable === '0' ? 'off' : ''}`,
    d: `M${route[0].x + box.width} ${y(route[0])}${hops.join('')}m-6 -4l6 4m-6 4l6 -4`,
  }, svg('title', {}, `${link.Upstream} ${kinds[link.Kind]} ${link.Downstream}`));
}

/** @param {Row} job @param {Slot} at */
function node(job, at) {
  const name = job.Job.length > mostLetters ? `${job.Job.slice(0, mostLetters - 1)}…` : job.Job;
  const state = `${statusOf(job)} ${job.Last_TXDate}${job.Enable === '0' ? ', disabled' : ''}`;
  return svg('a', {class: `node ${statusOf(job).toLowerCase()}`, href: address('job', {job: job.Job})},
    svg('title', {}, `${job.Job}\n${job.Description}`),
    svg('rect', {x: at.x, y: at.y, width: box.width, height: box.height, rx: 8}),
    svg('text', {x: at.x + 12, y: at.y + 21, class: 'name'}, name), svg('text', {x: at.x + 12, y: at.y + 38}, state));
}

/**
 * Draws the chosen jobs and their direct neighbours.
 * @param {Row[]} chosen @param {Row[]} all @param {Row[]} links
 */
export function graph(chosen, all, links) {
  if (chosen.length === 0) return note('There are no such jobs.');
  const [known, names] = [all, chosen].map(rows => new Set(rows.map(job => job.Job)));
  const drawn = links.filter(link => names.has(link.Upstream) || names.has(link.Downstream))
    .filter(link => known.has(link.Upstream) && known.has(link.Downstream));
  for (const link of drawn) names.add(link.Upstream).add(link.Downstream);
  const jobs = all.filter(job => names.has(job.Job));
  const {boxes, routes, width, height} = layOut(jobs, drawn);
  return html('div', {class: 'scroll'}, svg('svg', {class: 'graph', width, height},
    ...drawn.map((link, i) => arrow(link, routes[i])), ...jobs.map((job, i) => node(job, boxes[i]))));
}

const legend = () => html('p', {class: 'legend'}, ...Object.keys(kinds).map(kind => html('span', {},
  svg('svg', {width: 32, height: 8}, svg('path', {class: `link ${kind}`, d: 'M0 4H26'})), kind)));

/** @param {Row} fields */
export const graphView = fields => [
  heading('Dependency graph', jobSearch('graph', fields)),
  live(() => Promise.all([list('jobs'), list('links')]),
    ([jobs, links]) => [card('', graph(searched(jobs, fields), jobs, links), legend())]),
];
