// Keeps the view on show up to date.

import {html} from './dom.js';

/** @type {(() => Promise<void>)[]} */
let updaters = [];

/** Forgets the last view's parts. */
export function clearUpdates() {
  updaters = [];
}

/** @param {() => Promise<void>} updater Called now and then while its view is on show. */
export function onUpdate(updater) {
  updaters.push(updater);
}

export const update = () => Promise.all(updaters.map(updater => updater()));

/**
 * A part of a view that is drawn again only when its data change, so that selections and scrolling stay.
 * @template Data
 * @param {() => Promise<Data>} load
 * @param {(data: Data) => import('./dom.js').Child[]} draw
 */
export function live(load, draw) {
  const box = html('div');
  let shown = '';
  onUpdate(async () => {
    const data = await load();
    if (JSON.stringify(data) === shown) return;
    shown = JSON.stringify(data);
    const scrolled = [...box.querySelectorAll('.scroll')].map(pane => [pane.scrollLeft, pane.scrollTop]);
    box.replaceChildren(...html('div', {}, ...draw(data)).childNodes);
    box.querySelectorAll('.scroll').forEach((pane, i) => scrolled[i] && pane.scrollTo(scrolled[i][0], scrolled[i][1]));
  });
  return box;
}
