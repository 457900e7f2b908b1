// The definitions as one text: edit, see what would change, apply.

import {get, isOperator, post} from './api.js';
import {button, card, heading, html, messageOf, note, toast} from './dom.js';

/** The edit in hand. It outlives the view, so that a look at another one loses nothing. */
let draft = {revision: 0, saved: '', text: ''};

addEventListener('beforeunload', event => draft.text !== draft.saved && event.preventDefault());

/** @param {string} title @param {string[]} lines @param {string} look */
const listing = (title, lines, look) =>
  card(title, html('ul', {class: look}, ...lines.map(line => html('li', {}, line))));

export function definitionsView() {
  const editor = html('textarea',
    {spellcheck: 'false', wrap: 'off', 'aria-label': 'Definitions', readonly: !isOperator()});
  const lineNumbers = html('pre', {'aria-hidden': 'true'});
  const verdict = html('div');
  const apply = button('Apply', () => applyDraft().catch(showRefusal), 'primary');
  const showRefusal = (/** @type {unknown} */ error) =>
    verdict.replaceChildren(listing('Problems', [messageOf(error)], 'problems'));

  /** @param {string} text */
  function setText(text) {
    if (editor.value !== text) editor.value = text;
    lineNumbers.textContent = text.split('\n').map((_, i) => i + 1).join('\n');
    draft.text = text;
    apply.disabled = true;
    verdict.replaceChildren();
  }

  async function load() {
    const {revision, text} = await get('definitions');
    draft = {revision, saved: text, text};
    setText(text);
  }

  async function check() {
    const text = draft.text;
    const {problems, changes} = await post('definitions/preview', {text});
    if (text !== draft.text) return;
    apply.disabled = changes.length === 0;
    verdict.replaceChildren(problems.length > 0 ? listing('Problems', problems, 'problems')
      : listing('Changes', apply.disabled ? ['None'] : changes, 'changes'));
  }

  async function applyDraft() {
    await post('definitions', {text: draft.text, revision: draft.revision});
    await load();
    toast('The definitions are applied');
  }

  editor.addEventListener('input', () => setText(editor.value));
  editor.addEventListener('scroll', () => lineNumbers.scrollTo(0, editor.scrollTop));
  setText(draft.text);
  if (draft.text === draft.saved) load().catch(showRefusal);
  return [
    heading('Definitions', isOperator() && html('div', {class: 'buttons'},
      button('Discard edits', () => load().catch(showRefusal)), button('Check', () => check().catch(showRefusal)),
      apply)),
    note('Check lists what your edits would change. Apply then replaces all definitions with this text.'),
    verdict, html('div', {class: 'editor'}, lineNumbers, editor),
  ];
}
