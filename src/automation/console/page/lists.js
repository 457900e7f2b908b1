// The views that are one list each: received files, events and the audit trail.

import {isOperator, list, post} from './api.js';
import {address, badge, button, card, count, heading, html, jobLink, messageOf, note, prose, table, tabs, toast}
  from './dom.js';
import {live, update} from './live.js';

/** @typedef {import('./api.js').Row} Row */

const limit = 500;
/** @type {Row} */
const severities = {H: 'High', M: 'Medium', L: 'Low'};
/** @type {Row} */
const eventStates = {O: 'Open', A: 'Acknowledged', C: 'Closed', '': 'All'};

/** @param {string} path @param {Row} fields @param {(rows: Row[]) => Node} draw */
const newest = (path, fields, draw) => live(() => list(path, {...fields, limit}),
  rows => [card('', draw(rows), rows.length === limit && note(`Only the newest ${limit} are shown.`))]);

/** @param {Row} event */
function eventButtons(event) {
  const action = (/** @type {string} */ label) => button(label, () =>
    post(`events/${label.toLowerCase()}`, {event: event.EventID})
      .then(update).catch(error => toast(messageOf(error), 'failed')), 'small');
  return isOperator() && html('div', {class: 'buttons'},
    event.EventStatus === 'O' && action('Acknowledge'), event.EventStatus !== 'C' && action('Close'));
}

/** @param {Row[]} events */
export const eventTable = events => table(events, {
  Time: 'LogTime', Severity: event => badge(severities[event.Severity]), Job: jobLink,
  Event: event => prose(event.Description),
  State: event => eventStates[event.EventStatus] + (event.UserName && ` by ${event.UserName}`), '': eventButtons,
}, 'There are no such events.');

/** @param {Row} fields */
export function eventsView({status = 'O'}) {
  const choices = Object.entries(eventStates).map(([letter, label]) => [label, address('events', {status: letter})]);
  return [heading('Events', tabs(Object.fromEntries(choices), eventStates[status])),
    newest('events', {status}, eventTable)];
}

/** @param {Row[]} files */
export const fileTable = files => table(files, {
  Received: 'ReceivedTime', File: file => html('span', {title: file.Location}, file.ReceivedFile), Job: jobLink,
  Date: 'TXDate', Bytes: file => count(file.FileSize), Records: file => count(file.ExpectedRecord),
  Status: file => badge(file.Status),
}, 'No file has been received.');

export const filesView = () => [heading('Received files'), newest('files', {}, fileTable)];

export const auditView = () => [heading('Audit trail'), newest('audit', {}, entries => table(entries,
  {Time: 'LogTime', User: 'UserName', Action: 'Action', Details: entry => prose(entry.Description)},
  'Nothing has been changed.'))];
