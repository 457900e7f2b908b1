// Jobs by business date.

import {list, today} from './api.js';
import {address, badge, card, heading, html, jobLink, jobSearch, note, runAddress, searched, tabs} from './dom.js';
import {live} from './live.js';

/** @typedef {import('./api.js').Row} Row */

const daysShown = 14;
/** @type {Row} */
const marks = {Done: '✓', Failed: '✕', Running: '▸', Pending: '•', Waiting: '…'};

/** @param {string} date @param {number} days */
const shifted = (date, days) => new Date(Date.parse(date) + days * 86400000).toISOString().slice(0, 10);

/** @param {string} date */
function dateHeading(date) {
  const words = (/** @type {Intl.DateTimeFormatOptions} */ parts) =>
    new Date(date).toLocaleDateString('en', {...parts, timeZone: 'UTC'});
  return html('th', {title: date}, words({weekday: 'short'}), html('b', {}, words({month: 'short', day: 'numeric'})));
}

/**
 * A run leads to its logs; anything else to the job, with that date ready for its actions.
 * @param {string} job @param {string} date @param {Row | undefined} entry
 */
function cell(job, date, entry) {
  const status = entry ? entry.JobStatus : '';
  const href = entry && entry.StartTime ? runAddress(entry) : address('job', {job, date});
  const title = `${job} ${date}: ${status || 'no run'}`;
  return html('td', {}, html('a', {class: `cell ${status.toLowerCase()}`, href, title, 'aria-label': title},
    marks[status]));
}

/** @param {Row[]} jobs @param {Row[]} entries @param {string[]} dates */
function grid(jobs, entries, dates) {
  if (jobs.length === 0) return note('There are no such jobs.');
  const byPlace = new Map(entries.map(entry => [entry.Job + entry.TXDate, entry]));
  const line = (/** @type {Row} */ job) => html('tr', {},
    html('td', {title: job.Description}, jobLink(job), ' ', job.Enable === '0' && badge('Disabled')),
    ...dates.map(date => cell(job.Job, date, byPlace.get(job.Job + date))));
  return html('div', {class: 'scroll'}, html('table', {class: 'grid'},
    html('thead', {}, html('tr', {}, html('th', {}, 'Job'), ...dates.map(dateHeading))),
    html('tbody', {}, ...jobs.map(line))));
}

const legend = () => html('p', {class: 'legend'}, ...Object.entries(marks).map(
  ([status, mark]) => html('span', {class: `badge ${status.toLowerCase()}`}, `${mark} ${status}`)));

/** @param {Row} fields */
export function gridView(fields) {
  const last = () => Date.parse(fields.to) ? shifted(fields.to, 0) : today();
  const moved = (/** @type {number} */ days) => address('grid', {...fields, to: days ? shifted(last(), days) : ''});
  const moves = {Earlier: moved(-daysShown), Today: moved(0), Later: moved(daysShown)};
  async function load() {
    const dates = Array.from({length: daysShown}, (_, i) => shifted(last(), i + 1 - daysShown));
    const [jobs, entries] = await Promise.all(
      [list('jobs'), list('status', {from: dates[0], to: last(), limit: 100000})]);
    return {jobs, entries, dates};
  }
  return [
    heading('Jobs by date', jobSearch('grid', fields), tabs(moves, last() === today() ? 'Today' : '')),
    live(load, ({jobs, entries, dates}) => [card('', grid(searched(jobs, fields), entries, dates), legend())]),
  ];
}
