// Kettle's helper functions, but for those on dates and rows.

/** @typedef {Record<string, (...values: any[]) => any>} Helpers */

/**
 * Most helpers give `ifNull` if their first argument is null.
 * @type {(action: (value: any, ...rest: any[]) => any, ifNull?: any) => any}
 */
const unlessNull = (action, ifNull = null) =>
  (/** @type {any} */ value, /** @type {any} */ a, /** @type {any} */ b, /** @type {any} */ c) =>
    value === null ? ifNull : value === undefined ? undefined : action(value, a, b, c);

/**
 * A helper that returns text fails for undefined, where others pass it on.
 * @param {any} value Not null.
 */
const textOf = value => value === undefined ? fail('the text is undefined') : `${value}`;

/**
 * The host knows Java's blanks; most texts have none at their ends.
 * @type {(text: string, sides: number) => string}
 */
function trimmed(text, sides) {
  if (text === '') return text;
  const first = text.charCodeAt(0);
  const last = text.charCodeAt(text.length - 1);
  return first > 32 && first < 0x1680 && last > 32 && last < 0x1680 ? text : host.trim(text, sides);
}

/**
 * Whole fillers, so the text may end up longer than `size`.
 * @type {(text: any, filler: any, size: number) => string}
 */
function padding(text, filler, size) {
  const missing = Math.trunc(size) - String(text).length;
  if (missing > 0 && String(filler) === '') fail('the filler is empty');
  return missing > 0 ? String(filler).repeat(Math.ceil(missing / String(filler).length)) : '';
}

/** @param {any} value */
function passesLuhn(value) {
  const digits = [...String(value)].reverse().map((digit, at) => +digit * (1 + at % 2));
  return /^\d*$/.test(value) && digits.reduce((sum, digit) => sum + (digit > 9 ? digit - 9 : digit), 0) % 10 === 0;
}

const isPlainPattern = remembering((/** @type {string} */ pattern) => /^[^\\^$.|?*+()[{]+$/.test(pattern));

/** @type {Helpers} */
const textHelpers = {
  ...membersFor(['escapeXml', 'escapeHtml', 'unEscapeXml', 'unEscapeHtml', 'escapeSQL', 'initCap'],
    (/** @type {'initCap'} */ name) => (/** @type {any} */ text) => host[name](String(text))),
  getDigitsOnly: text => String(text) === '' ? null : host.getDigitsOnly(String(text)),
  removeDigits: text => String(text) === '' ? null : host.removeDigits(String(text)),
  protectXMLCDATA: text => String(text) && host.protectXMLCDATA(String(text)),
  trim: text => text === null ? null : trimmed(textOf(text), 3),
  ltrim: text => text === null ? null : textOf(text).replace(/^[ \t-\r]+/, ''),
  rtrim: text => text === null ? null : textOf(text).replace(/(?<![ \t-\r])[ \t-\r]+$/, ''),
  upper: text => text === null ? null : textOf(text).toUpperCase(),
  lower: text => text === null ? null : textOf(text).toLowerCase(),
  lpad: (text, filler, size) =>
    text === null || filler === null || size === null ? null : padding(textOf(text), filler, size) + text,
  rpad: (text, filler, size) =>
    text === null || filler === null || size === null ? null : text + padding(textOf(text), filler, size),
  removeCRLF: text => text === null ? null : textOf(text).replace(/[\r\n]/g, ''),
  fillString: unlessNull((filler, count) => count === null ? null
    : String(filler).length === 1 ? String(filler).repeat(count) : fail('fillString needs one character')),
  substr(value, from, length) {
    if (value === null) return null;
    const text = textOf(value);
    const start = Math.round(from) || 0;
    const end = length === undefined ? text.length : start + Math.max(Math.round(length) || 0, 0);
    return strictSubstring(text, start, Math.min(end, text.length));
  },
  indexOf: (text, part, from = 0) =>
    text == null || part == null || from === null ? -1 : String(text).indexOf(part, Math.round(from)),
  replace(text, ...pairs) {
    if (pairs.length === 0 || pairs.length % 2 !== 0) {
      fail('replace needs a text, then pairs of pattern and replacement');
    }
    if (text === null || pairs[0] === null) return null;
    let result = textOf(text);
    for (let at = 0; at < pairs.length; at += 2) {
      const pattern = String(pairs[at]);
      const replacement = String(pairs[at + 1]);
      const isPlain = isPlainPattern(pattern) && !/[\\$]/.test(replacement);
      result = isPlain ? result.replaceAll(pattern, replacement) : host.replace(result, pattern, replacement, true);
    }
    return result;
  },
  str2RegExp: unlessNull((text, pattern) => {
    const groups = pattern === null ? null : host.match(String(text), pattern);
    return groups && groups.length > 0 ? groups.map(javaString) : null;
  }),
  isRegExp: (text, ...patterns) => text == null || patterns[0] === null ? null
    : patterns.findIndex(pattern => host.match(String(text), pattern) !== null) + 1 || -1,
  getOcuranceString: (text, pattern) =>
    text == null || pattern == null || text == '' ? 0 : host.count(String(text), pattern),
  isCodepage: unlessNull((text, encoding) =>
    succeeds(() => host.decode(host.encode(String(text), ''), encoding, true))),
  isEmpty: text => text == null ? fail(`isEmpty cannot take ${text}`) : String(text) === '',
  isMailValid: text =>
    text == null ? fail(`isMailValid cannot take ${text}`) : String(text).includes('@') && String(text).includes('.'),
  LuhnCheck: digits => digits != null && passesLuhn(digits),
};

/** @param {any} code */
function languageOf(code) {
  if (code === undefined) return '';
  return String(code).length === 2 ? String(code).toLowerCase()
    : fail(`the language ${quote(code)} is not two letters`);
}

/** @type {Helpers} */
const numberHelpers = {
  abs: unlessNull(Math.abs, NaN),
  ceil: unlessNull(Math.ceil, NaN),
  floor: unlessNull(Math.floor, NaN),
  trunc: unlessNull(number =>
    number instanceof Their.Number ? fail('trunc cannot take a bare field; add 0 to it') : Math.floor(number)),
  isNum: unlessNull(value => !Number.isNaN(+value)),
  num2str: unlessNull((number, mask, language) => mask === null || language === null ? null
    : Number.isNaN(+number) ? fail(`${quote(number)} is not a number`)
      : host.formatNumber(+number, mask, languageOf(language))),
  str2num: unlessNull((text, mask, language) => {
    if (mask === null || language === null) return NaN;
    if (mask === undefined) return host.parseNumber(host.trim(String(text), 1), '');
    return String(text) === 'null' && language === undefined ? null
      : host.parseNumber(String(text), mask, languageOf(language));
  }, NaN),
  decode(value, ...cases) {
    if (value == null || cases[0] === null) return null;
    for (let at = 0; at + 1 < cases.length; at += 2) if (cases[at] === value) return cases[at + 1];
    return cases.length % 2 === 1 ? cases[cases.length - 1] : value;
  },
};

/**
 * A fact about a file that exists.
 * @type {(index: number) => (name: any) => any}
 */
const fileFact = index => name => {
  const facts = host.fileFacts(pathOf(name));
  return facts[0] === 0 ? null : facts[index];
};
/** @param {any} name */
const pathOf = name => name == null ? fail('the file name is null') : String(name);
/** @param {any} name */
const isFile = name => fileFact(0)(name) === 1;

/** @type {(action: 'copy' | 'move') => (from: any, to: any, overwrite: any) => void} */
const transfer = action => (from, to, overwrite) => {
  if (!isFile(from) || (!overwrite && fileFact(0)(to) !== null)) return;
  if (action === 'copy') host.createFolder(host.fileFacts(pathOf(to))[5]);
  host[action](pathOf(from), pathOf(to));
};

/** @type {Helpers} */
const fileHelpers = {
  isFile,
  fileExists: isFile,
  isFolder: name => fileFact(0)(name) === 2,
  getFileSize: name => isFile(name) ? fileFact(1)(name) : 0,
  getLastModifiedTime: (name, mask) => unlessNull(time => host.formatDate('', time, String(mask)))(fileFact(2)(name)),
  getShortFilename: fileFact(3),
  getFileExtension: fileFact(4),
  getParentFoldername: fileFact(5),
  loadFileContent: unlessNull((name, encoding) => host.readFile(name, encoding)),
  // Kettle keeps the low byte of each character, which is Latin-1 where it is not loss.
  appendToFile: (name, text) =>
    host.writeFile(pathOf(name), host.encode(text == null ? fail('the text is null') : text, 'ISO-8859-1'), true),
  touch: name => host.touch(pathOf(name)),
  createFolder: name => { if (fileFact(0)(name) === null) host.createFolder(name); },
  deleteFile: name => { if (isFile(name)) host.remove(name); },
  copyFile: transfer('copy'),
  moveFile: transfer('move'),
};

/**
 * What this copy of the step has set, which it sees at once.
 * @type {Map<string, string | null>}
 */
const ownVariables = new Map();

/** @type {(name: any) => string | null | undefined} */
const findVariable = name =>
  ownVariables.has(String(name)) ? ownVariables.get(String(name)) : host.variable(String(name));

/** @type {Record<string, number>} */
const levelOfLetter = {
  e: Level.Error, m: Level.Minimal, b: Level.Basic, l: Level.Detailed, d: Level.Debug, r: Level.Rowlevel,
};
/**
 * How many flows above the transformation each scope reaches.
 * @type {Record<string, number>}
 */
const levelsOfScope = {p: 1, g: 2, r: Infinity, s: Infinity};

/**
 * What JDBC would give for a cell that a native function has returned.
 * @type {(type: number, cell: any) => any}
 */
function javaValue(type, cell) {
  if (cell === null || type === Type.Boolean) return cell;
  if (type === Type.Date || type === Type.Timestamp) return new JavaDate(cell, 0);
  if (type === Type.Binary) return bytesOf(cell);
  return type === Type.String ? new JavaString(cell) : new JavaNumber(type, String(cell));
}

/** @type {Helpers} */
const systemHelpers = {
  fireToDB(connection, sql) {
    const [width, ...cells] = host.query(String(connection), String(sql));
    const types = cells.splice(0, width);
    return Array.from({length: cells.length / width},
      (_, row) => types.map((type, column) => javaValue(type, cells[row * width + column])));
  },
  getVariable(name, fallback) {
    if (arguments.length !== 2) fail('getVariable needs a name and a default');
    const value = findVariable(name);
    return value == null ? String(fallback) : value;
  },
  setVariable(name, value, reach) {
    const levels = levelsOfScope[reach] ||
      fail(`the scope of setVariable is ${quote(reach)}, not "s", "r", "p" or "g"`);
    ownVariables.set(String(name), String(value));
    host.setVariable(String(name), String(value), levels);
    if (reach == 's') host.setProperty(String(name), String(value));
  },
  getEnvironmentVar: name => findVariable(name) || '',
  setEnvironmentVar: (name, value) => host.setProperty(String(name), String(value)),
  getTransformationName: () => host.names()[1],
  writeToLog(...values) {
    const level = values.length === 1 ? Level.Debug : levelOfLetter[String(values[0]).toLowerCase()];
    if (level && values.every(value => value != null)) host.log(level, String(values.pop()));
  },
  Alert: () => '',
  print: printToLog,
  println: printToLog,
  execProcess: command => host.execute(pathOf(command).trim().split(/[ \t\n\r\f]+/).join('\0')),
  resolveIP(name, kind) {
    const found = host.resolveHost(String(name), kind == 'IP');
    return found === null || found === String(name) ? '-' : found;
  },
  LoadScriptFile(...names) {
    for (const name of names) {
      const script = new Script(String(name), host.readFile(name));
      refuseJava([script]);
      script.run();
    }
  },
  LoadScriptFromTab(...names) {
    for (const name of names) {
      const tab = tabs.filter(candidate => candidate.script.name == name).pop();
      if (tab) tab.script.run();
    }
  },
};
