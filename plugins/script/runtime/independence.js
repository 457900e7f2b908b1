// Finds out whether a script treats each row on its own, so that several realms may share the rows.

/** Functions that keep nothing and touch nothing. */
const pureFunctions = new Set([textHelpers, numberHelpers, dateHelpers].flatMap(Object.keys).concat(
  ['getVariable', 'Alert', 'parseInt', 'parseFloat', 'isNaN', 'isFinite', 'escape', 'unescape', 'encodeURI',
    'decodeURI', 'encodeURIComponent', 'decodeURIComponent', 'String', 'Number', 'Boolean', 'Date', 'Array', 'Object',
    'RegExp', 'Error']));
const pureMember = new RegExp('^(?:Math\\.(?:PI|E)(?:\\..*)?|(?:Packages\\.)?java\\.(?:text|math|util)\\..*|' +
  '(?:Math\\.\\w+|JSON\\.\\w+|String\\.fromCharCode|Object\\.keys|Array\\.isArray|Date\\.\\w+)\\()$');
const constantWords = new Set(['true', 'false', 'null', 'undefined', 'NaN', 'Infinity', 'new', 'typeof', 'void', 'in',
  'instanceof', 'return', 'throw', 'break', 'continue', ...Object.keys(statuses)]);
/** Ways to the objects that all rows share, and syntax that the reader below does not follow. */
const opaqueToken = /^(?:constructor|prototype|callee|caller|__\w+__|=>|`[^]*)$/;

/** @type {(script: Script, index: number) => boolean} */
const endsMember = (script, index) => script.tokens[index].isMember || script.textAt(index) === ']';

/**
 * The variables whose members the script assigns, with the empty name for an object that it reaches in another way.
 * @param {Script} script
 */
function changedObjects(script) {
  return script.tokens.flatMap(({isMember, depth}, index) => {
    const operator = script.textAt(index + 1) + script.textAt(index + 2);
    if (!endsMember(script, index) || !/^[-+*/%|&^]?=(?!=)/.test(operator)) return [];
    let at = index - 1;
    while (!isMember && script.tokens[at].depth >= depth) --at;
    const object = script.textAt(at - 1);
    return identifier.test(object) && !script.tokens[at - 1].isMember ? object : '';
  });
}

/**
 * Follows a script's statements with the set of names that this row has surely given a value. Reading any other name
 * may show an earlier row's value. Whatever it does not understand counts as such a read.
 */
class AssignmentReader {
  /** @param {Script} script Its syntax is valid. @param {string[]} fields */
  constructor(script, fields) {
    this.script = script;
    this.at = 0;
    this.ownNames = new Set(script.ownNames());
    /** What has a value before the first statement. */
    this.given = new Set([...fields, ...script.globalFunctions()]);
    /** The variables that take another object's member, which may be a built-in function or a Java constant. */
    this.borrowers = new Set();
    this.isIndependent = !script.tokens.some(token => opaqueToken.test(token.text));
  }

  get next() { return this.script.textAt(this.at); }
  get goesOn() { return this.isIndependent && this.next !== ''; }

  /** @param {string} text */
  take(text) { return this.next === text && ++this.at > 0; }
  /** @param {string} text */
  expect(text) { if (!this.take(text)) this.isIndependent = false; }

  /**
   * Up to a closing brace, a case or the end. Like the other readers, it adds to `known`, and returns that.
   * @param {Set<string>} known
   */
  statements(known) {
    while (this.goesOn && !/^(?:}|case|default)$/.test(this.next)) this.statement(known);
    return known;
  }

  /** @param {Set<string>} known */
  statement(known) {
    if (this.take('{')) {
      this.statements(known);
      this.expect('}');
    } else if (this.take('if')) {
      this.conditional(known);
    } else if (this.take('for') || this.take('while')) {
      this.statement(this.header(known));
    } else if (this.take('switch')) {
      this.cases(this.header(known));
    } else if (this.take('try') || this.take('finally')) {
      this.statement(new Set(known));
    } else if (this.take('catch')) {
      this.statement(this.parameters(known));
    } else if (this.take('function')) {
      this.functionRest(this.given);
    } else if (this.next === ')') {
      this.isIndependent = false;
    } else {
      this.clause(known);
      this.take(';');
    }
    return known;
  }

  /** @param {Set<string>} known */
  conditional(known) {
    const whenTrue = this.statement(this.header(known));
    if (!this.take('else')) return;
    for (const name of this.statement(new Set(known))) if (whenTrue.has(name)) known.add(name);
  }

  /** @param {Set<string>} known */
  cases(known) {
    this.expect('{');
    while (this.goesOn && !this.take('}')) {
      if (!this.take('default') && this.take('case')) this.word(known);
      this.expect(':');
      this.statements(new Set(known));
    }
  }

  /**
   * The brackets after `if`, `for` and their kin. Returns a new set, for the body.
   * @param {Set<string>} known
   */
  header(known) {
    this.take('each');
    this.expect('(');
    const variableAt = this.at + Number(this.next === 'var');
    const isLoopOverKeys = this.script.textAt(variableAt + 1) === 'in' &&
      /^(?:for|each)$/.test(this.script.textAt(this.at - 2));
    if (isLoopOverKeys) this.at = variableAt + 2;
    this.clause(known);
    while (this.take(';')) this.clause(new Set(known));
    this.expect(')');
    return new Set(isLoopOverKeys ? [...known, this.script.textAt(variableAt)] : known);
  }

  /**
   * Returns a new set, for the body.
   * @param {Set<string>} known
   */
  parameters(known) {
    const inside = new Set(known);
    this.expect('(');
    while (identifier.test(this.next) || this.next === ',') inside.add(this.script.textAt(this.at++));
    this.expect(')');
    return inside;
  }

  /** @param {Set<string>} known */
  functionRest(known) {
    if (this.next !== '(') ++this.at;
    this.statement(this.parameters(known));
  }

  /**
   * Declarations, assignments and expressions, with commas between them.
   * @param {Set<string>} known
   */
  clause(known) {
    const declares = this.take('var');
    do {
      const name = this.next;
      const assigns = identifier.test(name) && this.script.textAt(this.at + 1) === '=';
      // A global variable that is only declared keeps its value.
      const isLocal = declares && this.script.tokens[this.at].inFunction;
      if (declares || assigns) ++this.at;
      const isLiteral = this.script.textAt(this.at + 1) === '[';
      if (assigns || !declares) this.expression(known);
      if (assigns && !isLiteral && endsMember(this.script, this.at - 1)) this.borrowers.add(name);
      if (assigns || isLocal) known.add(name);
    } while (this.goesOn && this.take(','));
  }

  /** @param {Set<string>} known */
  expression(known) {
    if (/^[;)]?$/.test(this.next)) return;
    if (this.script.textAt(this.at + 1) === ':') this.isIndependent = false;
    const {depth} = this.script.tokens[this.at];
    const isAtEnd = () => this.script.tokens[this.at].depth === depth &&
      (/^[;,)}]$/.test(this.next) || this.script.startsLine(this.at));
    do this.word(known); while (this.goesOn && !isAtEnd());
  }

  /**
   * A token of an expression, or a function in it.
   * @param {Set<string>} known
   */
  word(known) {
    const {text, isMember} = this.script.tokens[this.at];
    const path = this.script.pathAt(this.at);
    const use = path.join('.') + (this.script.textAt(this.at + 2 * path.length - 1) === '(' ? '(' : '');
    const before = this.script.textAt(this.at++ - 1);
    if (isMember || !identifier.test(text) || known.has(text) || this.next === '=') return;
    if (this.next === ':' && /^[{,]$/.test(before)) return;
    if (text === 'function') return this.functionRest(known);
    const isPure = constantWords.has(text) || (this.next === '(' ? pureFunctions.has(text) : pureMember.test(use));
    if (!isPure || this.ownNames.has(text)) this.isIndependent = false;
  }
}

/**
 * @param {string[]} fields Those that are variables.
 * @param {string[]} results The variables that the step reads after each row.
 */
function hasIndependentRows(fields, results) {
  if (scriptFor(Role.Start).tokens.length + scriptFor(Role.End).tokens.length > 0) return false;
  const script = scriptFor(Role.Row);
  const reader = new AssignmentReader(script, fields);
  const known = reader.statements(new Set(reader.given));
  const read = script.tokens.some(token => token.text === 'trans_Status') ? [...results, 'trans_Status'] : results;
  return reader.isIndependent && reader.next === '' && read.every(name => known.has(name)) &&
    changedObjects(script).every(name => name !== '' && !reader.borrowers.has(name));
}
