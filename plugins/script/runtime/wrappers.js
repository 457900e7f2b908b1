// Finds out which fields must be wrapper objects. A primitive is faster, and serves wherever no script can tell.

const convertingOperator = /^(?:[-+*/%<>]=?|<<)$/;
const convertingFunction = new RegExp('^(?:[lr]?trim|upper|lower|[lr]pad|substr|indexOf|replace|str2(?:num|date)|' +
  'num2str|isNum|initCap|abs|ceil|floor|parse(?:Int|Float)|isNaN|String|Number|Math\\.\\w+)$');

/**
 * Whether the variable at this token gives the same result as a primitive as it does as a wrapper object.
 * @type {(script: Script, index: number, ownNames: Set<string>) => boolean}
 */
function unwrapsAt(script, index, ownNames) {
  const [before, , after, operand, beyond] = [-1, 0, 1, 2, 3].map(offset => script.textAt(index + offset));
  if (after === '.' || after === '[' || (before === 'var' && /^[;,]$/.test(after))) return true;
  if (before === '!' || before === 'typeof') return false;
  if (after === '=' || /^[-+*/%<>]$/.test(before) || convertingOperator.test(after)) return true;
  if (/^[!=]=$/.test(after)) {
    return !/^[!=]==?$/.test(before) && /^(null$|["'\d])/.test(operand) && !/^[.[]$/.test(beyond);
  }
  if (before !== '(' || !/^[,)]$/.test(after) || index < 2) return false;
  const calleeAt = script.tokens[index - 2].isMember ? index - 4 : index - 2;
  return calleeAt >= 0 && !script.tokens[calleeAt].isMember && !ownNames.has(script.textAt(calleeAt)) &&
    convertingFunction.test(script.pathAt(calleeAt).join('.'));
}

/**
 * The variable that takes this token's value and is its only user, as `a` is for `b` in `a = c ? b : 0;`. Or empty.
 * @type {(script: Script, index: number) => string}
 */
function heirAt(script, index) {
  const {depth, bracket} = script.tokens[index];
  const isLast = /^[;:}]?$/.test(script.textAt(index + 1)) || script.startsLine(index + 1);
  if (!isLast || !/^[=?:]$/.test(script.textAt(index - 1)) || bracket === '(') return '';
  let at = index - 1;
  for (; at > 1 && !(script.textAt(at) === '=' && script.tokens[at].depth === depth); --at) {
    const token = script.tokens[at];
    if (token.depth < depth || /^(?:[;,]|=>|return|throw|case)$/.test(token.text) || script.startsLine(at)) return '';
  }
  const isStatement = /^(?:[;{})]|var|else|)$/.test(script.textAt(at - 2)) || script.startsLine(at - 1);
  const target = script.textAt(at - 1);
  return script.textAt(at) === '=' && isStatement && identifier.test(target) ? target : '';
}

/** @returns {(name: string) => boolean} */
function needOfWrappers() {
  const scripts = tabs.map(tab => tab.script);
  const hidesUses = scripts.some(script => script.tokens.some(
    token => /^(this|globalThis|eval|with|Function|LoadScriptFile|prototype|`[^]*)$/.test(token.text)));
  if (hidesUses) return () => true;
  const ownNames = new Set(scripts.flatMap(script => script.ownNames()));
  const uses = scripts.flatMap(script => script.tokens.flatMap((token, index) =>
    token.isMember || !identifier.test(token.text) || unwrapsAt(script, index, ownNames) ? []
      : [{name: token.text, heir: heirAt(script, index)}]));
  // Iterating over a set reaches what is added meanwhile. The empty name stands for any other use.
  const needy = new Set(['', 'row']);
  for (const name of needy) for (const use of uses) if (use.heir === name) needy.add(use.name);
  return name => needy.has(name);
}
