// Logging in, the frame, and which view the address shows.

import {get, post, session} from './api.js';
import {definitionsView} from './definitions.js';
import {button, html, labelled, messageOf, toast} from './dom.js';
import {graphView} from './graph.js';
import {gridView} from './grid.js';
import {jobView} from './job.js';
import {auditView, eventsView, filesView} from './lists.js';
import {clearUpdates, update} from './live.js';
import {overviewView} from './overview.js';
import {runView} from './run.js';

const updateMillis = 2000;

/** @type {Record<string, (fields: import('./api.js').Row) => import('./dom.js').Child[]>} */
const views = {
  overview: overviewView, grid: gridView, graph: graphView, files: filesView, events: eventsView,
  definitions: definitionsView, audit: auditView, job: jobView, run: runView,
};
const menu = ['Overview', 'Grid', 'Graph', 'Files', 'Events', 'Definitions', 'Audit'];

const trouble = html('p', {class: 'error', role: 'alert'});
const brand = () => html('span', {class: 'brand'}, html('img', {src: 'icon.svg', alt: ''}), 'etlauto');

async function updateView() {
  trouble.textContent = await update().then(() => '', messageOf);
}

async function keepUpdating() {
  if (session.user && !document.hidden) {
    // The date moves on, and a login in another tab changes the CSRF token. A failure shows in the view's update.
    await get('session').then(identity => session.user && Object.assign(session, identity), () => {});
    await updateView();
  }
  setTimeout(keepUpdating, updateMillis);
}

function showLogin() {
  session.user = '';
  clearUpdates();
  const user = html('input', {name: 'user', autocomplete: 'username', required: true});
  const password = html('input',
    {name: 'password', type: 'password', autocomplete: 'current-password', required: true});
  const refusal = html('p', {class: 'error', role: 'alert'});
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    post('login', {user: user.value, password: password.value}).then(enter, error => {
      refusal.textContent = messageOf(error);
    });
  };
  document.body.replaceChildren(html('form', {class: 'login', onsubmit}, brand(), labelled('User', user),
    labelled('Password', password), refusal, html('button', {class: 'primary'}, 'Log in')));
  user.focus();
}

function showView() {
  if (!session.user) return;
  const [wanted, fields] = location.hash.slice(1).split('?');
  const name = Object.keys(views).includes(wanted) ? wanted : 'overview';
  const links = menu.map(label => html('a',
    {href: `#${label.toLowerCase()}`, 'aria-current': label.toLowerCase() === name && 'page'}, label));
  const logOut = () => post('logout').then(showLogin, error => toast(messageOf(error), 'failed'));
  clearUpdates();
  trouble.textContent = '';
  document.title = `etlauto on ${session.server}`;
  document.body.replaceChildren(
    html('header', {}, brand(), html('nav', {}, ...links),
      html('span', {class: 'who'}, `${session.user} (${session.role})`), button('Log out', logOut)),
    html('main', {}, trouble, ...views[name](Object.fromEntries(new URLSearchParams(fields)))));
  updateView();
}

/** @param {typeof session} identity */
function enter(identity) {
  Object.assign(session, identity);
  showView();
}

addEventListener('hashchange', showView);
addEventListener('loggedout', showLogin);
get('session').then(enter, showLogin);
keepUpdating();
