// The monitor: servers, the jobs that need a look, and open events.

import {list} from './api.js';
import {badge, card, heading, html, jobLink, prose, table} from './dom.js';
import {eventTable} from './lists.js';
import {live} from './live.js';

/** @typedef {import('./api.js').Row} Row */

const eventsShown = 10;

/** @param {Row} job */
export const statusOf = job => job.Last_JobStatus || 'Ready';

/** @param {string} label @param {number} number @param {string} look */
const tile = (label, number, look) =>
  html('div', {class: `tile ${number > 0 ? look : ''}`}, html('b', {}, `${number}`), label);

/** @param {Row[]} jobs */
function tiles(jobs) {
  const having = (/** @type {string} */ status) => jobs.filter(job => statusOf(job) === status).length;
  return html('div', {class: 'tiles'}, tile('running', having('Running'), 'running'),
    tile('queued', jobs.reduce((sum, job) => sum + Number(job.Queued), 0), 'pending'),
    tile('failed', having('Failed'), 'failed'), tile('done', having('Done'), 'done'),
    tile('disabled', jobs.filter(job => job.Enable === '0').length, ''));
}

/** @param {Row[]} jobs */
const activeJobs = jobs => table(
  jobs.filter(job => job.Queued !== '0' || !['Ready', 'Done'].includes(statusOf(job))),
  {
    Job: jobLink, Status: job => badge(statusOf(job)), Date: 'Last_TXDate', Queued: 'Queued',
    Script: 'RunningScript', Description: job => prose(job.Description),
  }, 'Nothing is running, queued or failed.');

/** @param {Row[]} servers */
const serverTable = servers => table(servers, {
  Server: 'ETL_Server', State: server => badge(server.State || 'Unused'),
  Role: server => server.IsPrimary === '1' ? 'primary' : 'secondary', Address: 'IPAddress', Running: 'Running',
  Started: 'StartTime', Heartbeat: 'Heartbeat',
}, 'No server has started yet.');

export const overviewView = () => [
  heading('Overview'),
  live(() => list('jobs'), jobs => [tiles(jobs), card('Running, queued and failed', activeJobs(jobs))]),
  live(() => list('servers'), servers => [card('Servers', serverTable(servers))]),
  live(() => list('events', {status: 'O', limit: eventsShown}),
    events => [card('Latest open events', eventTable(events))]),
];
