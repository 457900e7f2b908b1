// One run: its scripts, and the log or report of one of them.

import {actionButtons} from './actions.js';
import {list, query, request} from './api.js';
import {address, badge, card, count, heading, html, jobLink, note, table, tabs} from './dom.js';
import {live, onUpdate} from './live.js';

/** @typedef {import('./api.js').Row} Row */

const longestTail = 1000000;

/**
 * A box that follows a growing log, and keeps the end of a long one.
 * @param {Row} script
 */
function logPane(script) {
  const text = new Text();
  const cut = note('');
  const pane = html('pre', {class: 'log', tabindex: 0}, text);
  const decoder = new TextDecoder();
  let offset = 0;
  let isLast = false;
  let isBusy = false;

  /** @returns {Promise<boolean>} Whether there may be more already. */
  async function readPiece() {
    const response = await request(`api/log?${query({...script, offset})}`);
    const bytes = await response.arrayBuffer();
    const tailStart = Number(response.headers.get('X-Size')) - longestTail;
    if (tailStart > 0) cut.textContent = 'Only the end of this log is shown. The command “etlauto logs” prints it all.';
    if (tailStart > offset) {
      text.data = '';
      offset = tailStart;
      return true;
    }
    offset = Number(response.headers.get('X-Next-Offset'));
    isLast = response.headers.get('X-Last') === 'true';
    const isAtEnd = pane.scrollHeight - pane.scrollTop - pane.clientHeight < 8;
    text.appendData(decoder.decode(bytes, {stream: !isLast}));
    text.deleteData(0, Math.max(text.length - longestTail, 0));
    if (isAtEnd) pane.scrollTop = pane.scrollHeight;
    return bytes.byteLength > 0 && pane.isConnected;
  }

  async function follow() {
    if (isBusy) return;
    isBusy = true;
    try {
      while (!isLast && await readPiece());
    } finally {
      isBusy = false;
    }
  }
  return {element: html('div', {}, cut, pane), follow};
}

/** @param {Row} step */
const outcome = step => badge(step.EndTime ? step.ReturnCode === '0' ? 'Done' : 'Failed' : 'Running');

/** @param {Row[]} steps @param {Row} run */
const stepTable = (steps, run) => table(steps, {
  Script: step => html('a', {href: address('run', {...run, script: step.ScriptFile})}, step.ScriptFile),
  Status: outcome, Code: step => step.EndTime && step.ReturnCode, Started: 'StartTime',
  Seconds: step => step.EndTime && step.Seconds, Read: step => count(step.InputRecord),
  Inserted: step => count(step.InsertedRecord), Updated: step => count(step.UpdatedRecord),
  Output: step => count(step.OutputRecord), Rejected: step => count(step.ETRecord),
}, 'The run has no scripts.');

/** @param {Row} step @param {Row} script @param {boolean} showsReport */
function outputCard(step, script, showsReport) {
  const choices = {Log: address('run', script), Report: address('run', {...script, show: 'report'})};
  const head = html('div', {class: 'heading'}, html('h2', {}, step.ScriptFile),
    step.ReportFile && tabs(choices, showsReport ? 'Report' : 'Log'));
  if (!showsReport) {
    const {element, follow} = logPane(script);
    return {element: card('', head, element), follow};
  }
  const report = step.EndTime ? html('iframe', {sandbox: '', title: 'Run report', src: `api/report?${query(script)}`})
    : note('The report is written when the script ends.');
  return {element: card('', head, report), follow: async () => {}};
}

/**
 * Without a script in the address, it shows the one that started last.
 * @param {Row} fields
 */
export function runView({job = '', session = '', script = '', show = ''}) {
  const run = {job, session};
  const scripts = html('div');
  const output = html('div');
  let shown = {key: '', follow: async () => {}};
  let listed = '';
  onUpdate(async () => {
    const steps = await list('steps', run);
    if (JSON.stringify(steps) !== listed) scripts.replaceChildren(card('Scripts', stepTable(steps, run)));
    listed = JSON.stringify(steps);
    const step = steps.find(row => row.ScriptFile === script) || steps[steps.length - 1];
    if (!step) return;
    const key = step.ScriptFile + (show && step.EndTime);
    if (key !== shown.key) {
      const {element, follow} = outputCard(step, {...run, script: step.ScriptFile}, show === 'report');
      output.replaceChildren(element);
      shown = {key, follow};
    }
    await shown.follow();
  });
  const title = live(async () => (await list('runs', {job})).filter(row => row.JobSessionID === session), ([row]) => [
    heading(html('span', {}, jobLink({Job: job}), ` run ${session}`, row && badge(row.JobStatus)),
      row && actionButtons(['Rerun'], job, row.TXDate)),
    row && note(`For ${row.TXDate}, on ${row.ETL_Server}${row.Description && `: ${row.Description}`}`)]);
  return [title, scripts, output];
}
