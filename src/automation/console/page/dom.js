// The pieces that views are made of. Text only ever becomes text nodes: the page's policy forbids parsing markup.

import {query} from './api.js';

/** @typedef {import('./api.js').Row} Row */
/** @typedef {Node | string | false} Child */
/** @typedef {Record<string, string | number | boolean | ((event: Event) => unknown)>} Attributes */
/** @typedef {Record<string, string | ((row: Row) => Child)>} Columns Each heading's column, or how to draw it. */

/** @template {Element} E @param {E} node @param {Attributes} attributes @param {Child[]} children */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name.slice('on'.length), value);
    else if (value !== false) node.setAttribute(name, value === true ? '' : `${value}`);
  }
  for (const child of children) if (child) node.append(child);
  return node;
}

/** @template {keyof HTMLElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {Child[]} children */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** @param {string} view @param {import('./api.js').Fields} fields */
export const address = (view, fields = {}) => `#${view}?${query(fields)}`;

/** @param {Row} row */
export const jobLink = row => Boolean(row.Job) && html('a', {href: address('job', {job: row.Job})}, row.Job);

/** @param {Row} row */
export const runAddress = row => address('run', {job: row.Job, session: row.JobSessionID});

/** @param {string} word A status, severity or state, which also picks the colour. */
export const badge = word => Boolean(word) && html('span', {class: `badge ${word.toLowerCase()}`}, word);

/** @param {string} text Long text, which may wrap. */
export const prose = text => html('div', {class: 'prose'}, text);

/** @param {string} text */
export const note = text => html('p', {class: 'note'}, text);

/** @param {string} digits */
export const count = digits => digits && Number(digits).toLocaleString('en');

/** @param {string} title @param {Child[]} children */
export const card = (title, ...children) => html('section', {}, title && html('h2', {}, title), ...children);

/** @param {Child} title @param {Child[]} tools */
export const heading = (title, ...tools) => html('div', {class: 'heading'}, html('h1', {}, title), ...tools);

/** @param {string} label @param {HTMLElement} control */
export const labelled = (label, control) => html('label', {}, html('span', {}, label), control);

/** @param {string} label @param {() => unknown} onclick @param {string} look */
export const button = (label, onclick, look = '') => html('button', {type: 'button', class: look, onclick}, label);

/** @param {Record<string, string>} addresses By label. @param {string} current */
export const tabs = (addresses, current) => html('nav', {class: 'tabs'}, ...Object.entries(addresses).map(
  ([label, href]) => html('a', {href, 'aria-current': label === current && 'page'}, label)));

/** @param {Row[]} rows @param {Columns} columns @param {string} whenEmpty */
export function table(rows, columns, whenEmpty) {
  if (rows.length === 0) return note(whenEmpty);
  const cells = (/** @type {Row} */ row) => Object.values(columns).map(
    column => html('td', {}, typeof column === 'string' ? row[column] : column(row)));
  return html('div', {class: 'scroll'}, html('table', {},
    html('thead', {}, html('tr', {}, ...Object.keys(columns).map(name => html('th', {}, name)))),
    html('tbody', {}, ...rows.map(row => html('tr', {}, ...cells(row))))));
}

/**
 * A box that narrows a view to the jobs whose names hold its text.
 * @param {string} view @param {Row} fields
 */
export const jobSearch = (view, fields) => html('input', {
  type: 'search', placeholder: 'Filter jobs', 'aria-label': 'Filter jobs', value: fields.search || '',
  onchange: event => {
    location.hash = address(view, {...fields, search: /** @type {HTMLInputElement} */ (event.target).value});
  },
});

/** @param {Row[]} jobs @param {Row} fields */
export const searched = (jobs, fields) =>
  jobs.filter(row => row.Job.toLowerCase().includes((fields.search || '').toLowerCase()));

/**
 * Tells of an outcome for a few seconds.
 * @param {string} text @param {string} look
 */
export function toast(text, look = '') {
  for (const old of document.querySelectorAll('.toast')) old.remove();
  const box = document.body.appendChild(html('div', {class: `toast ${look}`, role: 'status'}, text));
  setTimeout(() => box.remove(), 5000);
}

/** @param {unknown} error */
export const messageOf = error => error instanceof Error ? error.message : `${error}`;
