// What an operator can do to a job. Each action asks first, in a dialog.

import {isOperator, post, today} from './api.js';
import {button, html, labelled, messageOf, note, toast} from './dom.js';
import {update} from './live.js';

/** @typedef {{path: string, fields: string[], help: string}} Action */

/** @type {Record<string, Action>} */
const actions = {
  Invoke: {path: 'run', fields: ['date'], help: 'Queues the job without data files. It waits for its dependencies.'},
  Force: {path: 'force', fields: ['date'], help: 'Starts the job now, whatever its dependencies, status and window.'},
  Rerun: {path: 'rerun', fields: ['date', 'downstream'], help: 'Runs a date again, with the data files that it had.'},
  'Back-fill': {path: 'backfill', fields: ['from', 'to', 'downstream'], help: 'Runs each due date, oldest first.'},
  Withdraw: {path: 'cancel', fields: ['date'], help: 'Drops what is queued for a date. Its files go to fail/error.'},
  Reset: {path: 'reset', fields: ['status', 'date'], help: 'Sets the last status and date, and runs nothing.'},
  Disable: {path: 'disable', fields: [], help: 'Holds the job. Files and requests for it wait.'},
  Enable: {path: 'enable', fields: [], help: 'Lets the job run again.'},
};
/** @type {Record<string, string>} */
const labels = {date: 'Business date', from: 'From', to: 'To', status: 'Status', downstream: 'Also downstream jobs'};

/** @param {string} name @param {string} date */
function control(name, date) {
  if (name === 'downstream') return html('input', {name, type: 'checkbox', value: 'true'});
  if (name === 'status') return html('select', {name}, html('option', {}, 'Ready'), html('option', {}, 'Done'));
  return html('input', {name, type: 'date', value: date, required: true});
}

/** @param {string} label @param {string} job @param {string} date */
function ask(label, job, date) {
  const {path, fields, help} = actions[label];
  const refusal = html('p', {class: 'error', role: 'alert'});
  const confirm = html('button', {class: 'primary'}, label);
  const dialog = html('dialog');
  const form = html('form', {}, html('h2', {}, `${label} ${job}`), note(help),
    ...fields.map(name => labelled(labels[name], control(name, date))), refusal,
    html('div', {class: 'buttons'}, button('Cancel', () => dialog.close()), confirm));
  dialog.append(form);
  dialog.addEventListener('close', () => dialog.remove());
  form.addEventListener('submit', async event => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      const {requests} = await post(path, {job, ...Object.fromEntries(new FormData(form))});
      dialog.close();
      toast(`${label} ${job}: ${requests === undefined ? 'done' : `${requests} request${requests === 1 ? '' : 's'}`}`);
      await update();
    } catch (error) {
      refusal.textContent = messageOf(error);
      confirm.disabled = false;
    }
  });
  document.body.appendChild(dialog).showModal();
}

/** @param {string[]} names @param {string} job @param {string} date Offered in the dialog; empty for today. */
export const actionButtons = (names, job, date) => isOperator() && html('div', {class: 'buttons'},
  ...names.map(name => button(name, () => ask(name, job, date || today()))));
