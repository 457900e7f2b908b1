// One job: why it waits, its neighbours, runs and files.

import {actionButtons} from './actions.js';
import {get, list} from './api.js';
import {badge, card, heading, html, note, prose, runAddress, table} from './dom.js';
import {graph} from './graph.js';
import {fileTable} from './lists.js';
import {live} from './live.js';
import {statusOf} from './overview.js';

/** @typedef {import('./api.js').Row} Row */

const limit = 30;

/** @param {Row} job @param {string} date */
function title(job, date) {
  const enabled = job.Enable === '1';
  const names = ['Invoke', 'Force', 'Rerun', 'Back-fill', ...job.Queued === '0' ? [] : ['Withdraw'], 'Reset',
    enabled ? 'Disable' : 'Enable'];
  return heading(html('span', {}, job.Job, badge(statusOf(job)), !enabled && badge('Disabled')),
    actionButtons(names, job.Job, date || job.Last_TXDate));
}

/** @param {Row[]} runs */
const runTable = runs => table(runs, {
  Run: run => html('a', {href: runAddress(run)}, `Run ${run.JobSessionID}`), Date: 'TXDate',
  Status: run => badge(run.JobStatus), Started: 'StartTime', Ended: 'EndTime', Server: 'ETL_Server', Files: 'FileCnt',
  Remark: run => prose(run.Description),
}, 'It has not run yet.');

/** @param {Row} fields */
export const jobView = ({job = '', date = ''}) => [
  live(() => Promise.all([list('jobs'), list('links'), get('why', {job})]), ([jobs, links, reasons]) => {
    const own = jobs.filter(row => row.Job === job);
    const sentences = reasons.map((/** @type {string} */ reason) => html('p', {class: 'reason'}, reason));
    return [title(own[0], date), own[0].Description && note(own[0].Description), card('Why', ...sentences),
      card('Neighbours', graph(own, jobs, links))];
  }),
  live(() => list('runs', {job, limit}), runs => [card('Latest runs', runTable(runs))]),
  live(() => list('files', {job, limit}), files => [files.length > 0 && card('Latest files', fileTable(files))]),
];
