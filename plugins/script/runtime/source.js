// Reads a script's text: finds what needs a JVM, and turns Rhino's dialect into what JavaScriptCore runs.

/**
 * @typedef {object} Token
 * @property {string} text
 * @property {number} start
 * @property {number} line
 * @property {boolean} isOperand Whether it stands where a value may begin.
 * @property {boolean} isMember Whether it follows a dot.
 * @property {boolean} inFunction
 * @property {number} depth How many brackets are open.
 * @property {string} bracket The innermost of them, or the empty text.
 */

const blanks = /(?:\s+|\/\/.*|<!--.*|\/\*[^]*?\*\/)*/y;
const regexLiteral = /\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+\/\w*/y;
const otherToken =
  /(["'`])(?:(?!\1)[^\\]|\\[^])*\1|\d+\.?\w*|[\p{ID_Continue}$]+|\.{2,3}|::|=>|[-+*/%<>!=]==?|<<|\+\+|--|[^]/uy;
const identifier = /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u;
const beforeOperand =
  /^(?:return|typeof|case|in|of|new|void|delete|throw|else|do|instanceof|[^\p{ID_Continue}$"'`)\]]+)$/u;
const controlWord = /^(?:if|for|each|while|switch|catch|with)$/;
/** Plain names to Rhino. */
const reservedWord = /^(?:class|enum|export|extends|import|super)$/;

/**
 * What a variable is called in the code that runs.
 * @param {string} name
 */
const spellingOf = name => reservedWord.test(name) ? `$$${name}` : name;

/** @type {(pattern: RegExp, text: string, at: number) => string} */
function matchAt(pattern, text, at) {
  pattern.lastIndex = at;
  return (pattern.exec(text) || [''])[0];
}

/**
 * Enough of a lexer to tell code from strings, comments and patterns. It accepts any text.
 * @param {string} source
 */
function tokenize(source) {
  /** @type {Token[]} */
  const tokens = [];
  /** @type {{bracket: string, inFunction: boolean, isControl: boolean}[]} */
  const open = [];
  let line = 1;
  let isOperand = true;
  let previous = '';
  for (let at = 0; ;) {
    const skipped = matchAt(blanks, source, at);
    line += skipped.split('\n').length - 1;
    at += skipped.length;
    if (at === source.length) return tokens;
    /** @type {string} */
    const pattern = isOperand ? matchAt(regexLiteral, source, at) : '';
    const text = pattern || matchAt(otherToken, source, at);
    const {bracket, inFunction} = open[open.length - 1] || {bracket: '', inFunction: false};
    const isMember = previous === '.';
    tokens.push({text, start: at, line, isOperand, isMember, inFunction, depth: open.length, bracket});
    const opensBody = text === '{' && (previous === '=>' || (previous === ')' && !isOperand));
    isOperand = !pattern && beforeOperand.test(text) && !/^(\+\+|--)$/.test(text) && !isMember;
    if (/^[([{]$/.test(text)) {
      const isControl = text === '(' && controlWord.test(previous) && !tokens[tokens.length - 2].isMember;
      open.push({bracket: text, inFunction: inFunction || opensBody, isControl});
    } else if (/^[)\]}]$/.test(text)) {
      const closed = open.pop();
      if (closed && closed.isControl) isOperand = true;
    }
    line += text.split('\n').length - 1;
    at += text.length;
    previous = text;
  }
}

/** A tab of a step, a job entry's script or a loaded file. */
class Script {
  /** @param {string} name @param {string} source */
  constructor(name, source) {
    this.name = name;
    this.source = source;
    this.tokens = tokenize(source);
  }

  /** @param {number} index */
  textAt(index) { return index >= 0 && index < this.tokens.length ? this.tokens[index].text : ''; }

  /**
   * The text to evaluate, with the same lines.
   * @param {boolean} asBody For the body of a function, whose variables must still be global.
   */
  code(asBody) {
    /** @type {Map<number, string>} */
    const edits = new Map();
    // The leading semicolon disarms "use strict", which Rhino ignores.
    let code = ';';
    this.tokens.forEach((token, index) => {
      const next = this.textAt(index + 1);
      if (token.isMember || (next === ':' && this.textAt(index - 1) !== '?')) return;
      if (reservedWord.test(token.text) && !this.declaresClass()) edits.set(index, spellingOf(token.text));
      // In a body it would be a local variable, and `var x = x()` would not reach the field x.
      if (asBody && this.declaresGlobalFunction(index) && this.assigns(token.text)) {
        edits.set(index, `$$${token.text}`);
        code += `${token.text} = $$${token.text};`;
      }
      if (token.text === 'throw') {
        edits.set(index, `throw $$runtime.thrownAt(${JSON.stringify(this.name)}, ${token.line}),`);
      }
      if (token.text === 'for' && next === 'each') this.editForEach(index, edits);
      const isGlobal = token.text === 'var' ? !token.inFunction
        : token.depth === 0 && /^(const|let)$/.test(token.text) && identifier.test(next);
      const isPattern = /^[[{]$/.test(next) && this.textAt(index - 1) !== '(';
      if (isGlobal) edits.set(index, !asBody ? 'var' : isPattern ? 'void 0,' : '');
    });
    let end = 0;
    this.tokens.forEach((token, index) => {
      code += this.source.slice(end, token.start) + (edits.has(index) ? edits.get(index) : token.text);
      end = token.start + token.text.length;
    });
    return code + this.source.slice(end);
  }

  /** Whether it uses reserved words as today's JavaScript does. */
  declaresClass() {
    return this.tokens.some((token, index) => token.text === 'class' && identifier.test(this.textAt(index + 1)) &&
      /^(?:{|extends)$/.test(this.textAt(index + 2)));
  }

  /** @param {string} name */
  assigns(name) {
    return this.tokens.some((token, index) => token.text === name && !token.isMember && this.textAt(index + 1) === '=');
  }

  /** @param {number} index Of the `for`. @param {Map<number, string>} edits */
  editForEach(index, edits) {
    const inside = this.tokens[index].depth + 1;
    /** @param {string} text */
    const find = text =>
      this.tokens.findIndex((token, at) => at > index && token.depth === inside && token.text === text);
    edits.set(index + 1, '').set(find('in'), 'of $$runtime.valuesOf(').set(find(')'), '))');
  }

  checkSyntax() { host.evaluate(this.code(false), urlOf(this.name), true); }

  /** Returns the value of its last statement. */
  run() { return host.evaluate(this.code(false), urlOf(this.name), false); }

  /**
   * A function that does what `run` does, and that the engine can optimise.
   * @returns {() => void}
   */
  compile() {
    try {
      // Its variables and functions become global although no statement runs.
      host.evaluate(`throw null${this.code(false)}`, urlOf(this.name), false);
    } catch (thrown) {
      if (thrown !== null) throw thrown;
    }
    return host.evaluate(`(function () {${this.code(true)}\n})`, urlOf(this.name), false);
  }

  /**
   * The names joined by dots from this token on.
   * @param {number} index
   */
  pathAt(index) {
    const path = [this.textAt(index)];
    for (; this.textAt(index + 1) === '.' && identifier.test(this.textAt(index + 2)); index += 2) {
      path.push(this.textAt(index + 2));
    }
    return path;
  }

  /** The names that it declares or assigns. */
  ownNames() {
    return this.tokens.filter((token, index) => !token.isMember && (/^(var|function)$/.test(this.textAt(index - 1)) ||
      this.textAt(index + 1) === '=')).map(token => token.text);
  }

  /** The functions that it declares outside any bracket. */
  globalFunctions() {
    return this.tokens.filter((_, index) => this.declaresGlobalFunction(index)).map(token => token.text);
  }

  /** @param {number} index Of a name. */
  declaresGlobalFunction(index) {
    return this.textAt(index - 1) === 'function' && this.tokens[index].depth === 0 && this.textAt(index) !== '(' &&
      (/^[;}]?$/.test(this.textAt(index - 2)) || this.startsLine(index - 1));
  }

  /**
   * Whether this word begins a statement because the line before it left out its semicolon.
   * @param {number} index
   */
  startsLine(index) {
    const {text, line, isOperand} = this.tokens[index];
    return index > 0 && line > this.tokens[index - 1].line && (!isOperand || this.textAt(index - 1) === '}') &&
      identifier.test(text) && !/^in(?:stanceof)?$/.test(text) && !this.tokens[index].isMember;
  }

  /**
   * Throws if the script needs a JVM.
   * @param {Set<string>} ownNames Those that hide Kettle's.
   */
  refuseJava(ownNames) {
    this.tokens.forEach((token, index) => {
      const construct = this.usesE4x(index, ownNames) ? 'E4X (XML in JavaScript)'
        : token.isMember || ownNames.has(token.text) ? '' : missingJava(this.pathAt(index), this.textAt(index + 1));
      if (!construct) return;
      fail(`${placeOf(this.name, token.line)}: ${construct} needs a JVM, which Samovar lacks; ` +
        'use another step or write a plugin instead');
    });
  }

  /** @param {number} index @param {Set<string>} ownNames */
  usesE4x(index, ownNames) {
    const {text, isOperand, isMember} = this.tokens[index];
    if (/^(XML|XMLList|Namespace|QName)$/.test(text)) {
      return !isMember && !ownNames.has(text) && this.textAt(index + 1) === '(';
    }
    return text === '..' || text === '::' || (text === '@' && isMember) ||
      (text === '<' && isOperand && this.textAt(index - 1) !== '}');
  }
}

/** @param {string} name */
const urlOf = name => `script:${encodeURIComponent(name)}`;
/** @type {(name: string, line: number | string) => string} */
const placeOf = (name, line) => `line ${line} of ${quote(name)}`;

/** Where the last `throw` statement stands, as a thrown string does not say. */
let lastThrow = '';

/** What rewritten scripts call. */
const scriptSupport = {
  /** @type {(name: string, line: number) => void} */
  thrownAt: (name, line) => { lastThrow = placeOf(name, line); },
  /** @param {any} values */
  valuesOf: values => values == null ? [] : values[Symbol.iterator] ? values : Object.values(values),
};

/**
 * A message that says what was thrown, and where in the user's script.
 * @param {any} thrown
 */
function describe(thrown) {
  if (!(thrown instanceof Error || thrown instanceof Their.Error)) return `${lastThrow}: ${thrown}`;
  const {sourceURL, line, stack} = /** @type {any} */ (thrown);
  const place = /script:(\S*?):(\d+)/.exec(`${sourceURL}:${line} ${stack}`);
  const what = thrown.name === 'Error' ? thrown.message : String(thrown);
  return place ? `${placeOf(decodeURIComponent(place[1]), place[2])}: ${what}` : what;
}

/**
 * The scripts of the step or entry. The roles are those of `jsScript_type`.
 * @type {{role: number, script: Script}[]}
 */
const tabs = [];

/** Those that can run: the last of each role, and the others whose name some tab has as a string. */
function liveScripts() {
  const strings = new Set(tabs.flatMap(tab => tab.script.tokens.filter(token => /^["']/.test(token.text)))
    .map(token => token.text.slice(1, -1)));
  return tabs.filter(tab => tab.script === scriptFor(tab.role) || strings.has(tab.script.name)).map(tab => tab.script);
}

/** @param {number} role */
function scriptFor(role) {
  const tab = tabs.filter(candidate => candidate.role === role && role >= 0).pop();
  return tab ? tab.script : new Script('script', '');
}

/** @param {Script[]} scripts */
function refuseJava(scripts) {
  const ownNames = new Set(scripts.flatMap(script => script.ownNames()));
  for (const script of scripts) script.refuseJava(ownNames);
}
