// The Java classes that scripts may name. Any other is refused before the run.

/** @type {(bits: number) => any} */
function integerClass(bits) {
  const box = (/** @type {any} */ value) =>
    new JavaNumber(Type.Integer, integerDigits(isText(value) ? value : BigInt(Math.trunc(value)), bits));
  /** @type {(text: any, radix?: number) => number} */
  const parse = (text, radix = 10) => {
    if (radix === 10) return exactNumber(integerDigits(text, bits));
    const isValid = /^[-+]?\w+$/.test(text) &&
      [...String(text).replace(/^[-+]/, '')].every(digit => Number.parseInt(digit, radix) >= 0);
    return isValid ? parse(BigInt(Number.parseInt(text, radix)))
      : fail(`${quote(text)} is not a number in base ${radix}`);
  };
  const unsigned = (/** @type {number} */ radix) => (/** @type {number} */ value) =>
    javaString(BigInt.asUintN(bits, BigInt(Math.trunc(value))).toString(radix));
  return javaClass(box, {
    valueOf: box, parseInt: parse, parseLong: parse, MAX_VALUE: 2 ** (bits - 1) - 1, MIN_VALUE: -(2 ** (bits - 1)),
    toString: (/** @type {number} */ value, radix = 10) => javaString(BigInt(Math.trunc(value)).toString(radix)),
    toHexString: unsigned(16), toOctalString: unsigned(8), toBinaryString: unsigned(2),
  });
}

/** @param {any} value */
const isTrue = value => String(value).toLowerCase() === 'true';
/** @param {any} value */
const boxDouble = value => new JavaNumber(Type.Number, String(isText(value) ? parseDouble(value) : +value));
/** @param {any} value */
const newDecimal = value => new JavaNumber(Type.BigNumber, String(value)).add(0);
/**
 * String.valueOf, for which a JavaScript number is a double, but a numeric field an object.
 * @param {any} value
 */
const javaText = value => typeof value === 'number' ? host.doubleText(value) : String(value);
/**
 * BigDecimal's constructor takes every binary digit of a double.
 * @param {any} value
 */
const exactDecimal = value =>
  isNumber(value) ? newDecimal(value.toPrecision(100)).stripTrailingZeros().add(0) : newDecimal(value);

class JavaStringBuilder {
  /** @param {any} start */
  constructor(start) { this.text = isText(start) ? String(start) : ''; }
  toString() { return this.text; }
  length() { return this.text.length; }
  indexOf(/** @type {any} */ part, from = 0) { return this.text.indexOf(part, from); }
  substring(/** @type {number} */ from, to = this.length()) { return new JavaString(this.text).substring(from, to); }
  append(/** @type {any} */ value) { return Object.assign(this, {text: this.text + javaText(value)}); }
  replace(/** @type {number} */ from, /** @type {number} */ to, /** @type {any} */ value) {
    return Object.assign(this, {text: strictSubstring(this.text, 0, +from) + javaText(value) + this.text.slice(to)});
  }
  insert(/** @type {number} */ at, /** @type {any} */ value) { return this.replace(at, at, value); }
  delete(/** @type {number} */ from, /** @type {number} */ to) { return this.replace(from, to, ''); }
  deleteCharAt(/** @type {number} */ at) { return this.delete(at, +at + 1); }
  setLength(/** @type {number} */ size) { this.text = this.text.slice(0, size).padEnd(size, '\0'); }
  reverse() { return Object.assign(this, {text: [...this.text].reverse().join('')}); }
}

/** java.io.File, for questions and simple actions. */
class JavaFile {
  /** @param {any[]} parts */
  constructor(...parts) { this.path = parts.join('/'); }
  toString() { return this.path; }
  exists() { return host.fileFacts(this.path)[0] !== 0; }
  isFile() { return host.fileFacts(this.path)[0] === 1; }
  isDirectory() { return host.fileFacts(this.path)[0] === 2; }
  length() { return host.fileFacts(this.path)[1]; }
  lastModified() { return host.fileFacts(this.path)[2]; }
  getName() { return javaString(host.fileFacts(this.path)[3]); }
  getPath() { return javaString(this.path); }
  getParent() { return javaString(this.path.includes('/') ? this.path.replace(/\/[^/]*$/, '') || '/' : null); }
  getAbsolutePath() { return javaString(host.fileFacts(this.path)[6]); }
  mkdirs() { return !this.exists() && succeeds(() => host.createFolder(this.path)); }
  mkdir() { return new JavaFile(host.fileFacts(this.path)[5]).exists() && this.mkdirs(); }
  createNewFile() { return !this.exists() && succeeds(() => host.touch(this.path)); }
  delete() { return this.exists() && succeeds(() => host.remove(this.path)); }
  renameTo(/** @type {JavaFile} */ other) { return succeeds(() => host.move(this.path, other.path)); }
}

/**
 * java.io.FileOutputStream, which writes at once.
 * @param {any} file
 */
function newFileOutput(file, appends = false) {
  const path = String(file);
  host.writeFile(path, '', appends);
  /** @type {(bytes: any, from?: number, count?: number) => void} */
  const write = (bytes, from = 0, count = Infinity) =>
    host.writeFile(path, charactersOf(isNumber(bytes) ? [+bytes] : bytes.slice(from, from + count)), true);
  return {write, flush() {}, close() {}};
}

/** @param {() => unknown} action */
function succeeds(action) {
  try {
    action();
    return true;
  } catch (_) {
    return false;
  }
}

/** @param {any[]} parts */
const printToLog = (...parts) => host.log(Level.Minimal, parts.map(String).join(''));

const roundingModes = ['UP', 'DOWN', 'CEILING', 'FLOOR', 'HALF_UP', 'HALF_DOWN', 'HALF_EVEN', 'UNNECESSARY'];
const calendarClass = javaClass(newCalendar, {
  ...Field, DATE: Field.DAY_OF_MONTH, AM: 0, PM: 1, getInstance: newCalendar,
  ...membersFor('SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY'.split(' '), (_, index) => index + 1),
  ...membersFor('JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER'.split(' '),
    (_, index) => index),
});
const localeIds = {US: 'en_US', UK: 'en_GB', ENGLISH: 'en', ROOT: 'en', FRANCE: 'fr_FR', FRENCH: 'fr', GERMANY: 'de_DE',
  GERMAN: 'de', ITALY: 'it_IT', ITALIAN: 'it', JAPAN: 'ja_JP', CHINA: 'zh_CN', CHINESE: 'zh'};
const builderClass = javaClass((/** @type {any} */ start) => new JavaStringBuilder(start));

/** @type {Record<string, any>} */
const javaClasses = {
  'java.io.BufferedOutputStream': javaClass((/** @type {any} */ stream) => stream),
  'java.io.File': javaClass((/** @type {any[]} */ ...parts) => new JavaFile(...parts), {separator: '/'}),
  'java.io.FileOutputStream': javaClass(newFileOutput),
  'java.lang.Boolean': staticClass({TRUE: true, FALSE: false, parseBoolean: isTrue, valueOf: isTrue}),
  'java.lang.Double': javaClass(boxDouble, {
    valueOf: boxDouble, parseDouble, MAX_VALUE: Number.MAX_VALUE, MIN_VALUE: Number.MIN_VALUE, NaN,
    isNaN: (/** @type {any} */ value) => Number.isNaN(+value),
    toString: (/** @type {any} */ value) => javaString(host.doubleText(value)),
  }),
  'java.lang.Integer': integerClass(32),
  'java.lang.Long': integerClass(64),
  'java.lang.Math': staticClass({
    ...membersFor(Object.getOwnPropertyNames(Math), name => /** @type {any} */ (Math)[name]), signum: Math.sign,
    pow: power,
    toRadians: (/** @type {number} */ angle) => angle / 180 * Math.PI,
    toDegrees: (/** @type {number} */ angle) => angle * 180 / Math.PI,
  }),
  'java.lang.String': javaClass(
    (/** @type {any} */ value = '', encoding = '') =>
      javaString(isBytes(value) ? host.decode(charactersOf(value), encoding) : value),
    {valueOf: (/** @type {any} */ value) => javaString(javaText(value))}),
  'java.lang.StringBuffer': builderClass,
  'java.lang.StringBuilder': builderClass,
  'java.lang.System': staticClass({
    currentTimeMillis: Date.now, out: {print: printToLog, println: printToLog},
    getProperty: (/** @type {string} */ name, fallback = null) =>
      javaString(host.property(name)) || javaString(fallback),
    setProperty: (/** @type {string} */ name, /** @type {string} */ value) => host.setProperty(name, value),
  }),
  'java.lang.Thread': staticClass({sleep: (/** @type {number} */ time) => host.sleep(time)}),
  'java.math.BigDecimal': javaClass(exactDecimal, {
    valueOf: (/** @type {any} */ value) => newDecimal(javaText(isNumber(value) ? +value : value)),
    ZERO: new JavaNumber(Type.BigNumber, '0'), ONE: new JavaNumber(Type.BigNumber, '1'),
    TEN: new JavaNumber(Type.BigNumber, '10'),
    ...membersFor(roundingModes.map(mode => `ROUND_${mode}`), (_, index) => index),
  }),
  'java.math.RoundingMode': staticClass(membersFor(roundingModes, (_, index) => index)),
  'java.sql.Timestamp': javaClass((/** @type {number} */ time) => new JavaDate(Math.trunc(time), 0),
    {valueOf: parseTimestamp}),
  'java.text.DecimalFormat': javaClass((mask = '') => ({
    format: (/** @type {number} */ number) => javaString(host.formatNumber(number, mask)),
    parse: (/** @type {string} */ text) => boxDouble(host.parseNumber(text, mask)),
  })),
  'java.text.SimpleDateFormat': javaClass((/** @type {string[]} */ ...values) => new JavaDateFormat(...values)),
  'java.util.ArrayList': javaClass((/** @type {any} */ items) => new JavaList(items)),
  'java.util.Arrays': staticClass({
    asList: (/** @type {any[]} */ ...items) => new JavaList(items.length === 1 && isBytes(items[0]) ? items[0] : items),
    toString: (/** @type {any[]} */ items) => javaString(new JavaList(items)),
    copyOfRange: (/** @type {any[]} */ items, /** @type {number} */ from, /** @type {number} */ to) =>
      items.slice(from, to),
  }),
  'java.util.Calendar': calendarClass,
  'java.util.Date': javaClass((/** @type {any} */ first = Date.now(), /** @type {number[]} */ ...rest) => new JavaDate(
    rest.length > 0 ? timeFromParts('', [+first + 1900, ...rest]) : isText(first) ? Their.Date.parse(first)
      : Math.trunc(first))),
  'java.util.GregorianCalendar': calendarClass,
  'java.util.HashMap': javaClass(() => new JavaMap()),
  'java.util.HashSet': javaClass(() => new JavaSet()),
  'java.util.Locale': javaClass((/** @type {[string, string]} */ ...codes) => new JavaLocale(...codes), {
    ...Object.fromEntries(Object.entries(localeIds).map(([name, id]) =>
      [name, new JavaLocale(id.slice(0, 2), id.slice(3))])),
    getDefault: () => new JavaLocale(''),
  }),
  'java.util.TimeZone': staticClass({
    getTimeZone: (/** @type {any} */ id) => new JavaTimeZone(String(id)), getDefault: () =>
      new JavaTimeZone(host.zones()[0]),
  }),
  ...codecClasses,
};
// For `instanceof`.
javaClasses['java.lang.String'].prototype = JavaString.prototype;
javaClasses['java.util.Date'].prototype = JavaDate.prototype;

/**
 * The classes as a tree of packages.
 * @type {any}
 */
const packages = {};
for (const [name, members] of Object.entries(javaClasses)) {
  const path = name.split('.');
  path.slice(0, -1).reduce((parent, part) => parent[part] = parent[part] || {}, packages)[path[path.length - 1]] =
    members;
}

/**
 * What a script asks for that is not here, or the empty text.
 * @param {string[]} path Names that it joins by dots.
 * @param {string} next The token after the first of them.
 */
function missingJava(path, next) {
  const [root, member] = path;
  if (next === '(' && /^(JavaImporter|JavaAdapter|sendMail)$/.test(root)) return `the function ${root}`;
  /** @type {Record<string, object>} */
  const kettleObjects = {_step_: StepFacade.prototype, _entry_: EntryFacade.prototype, parent_job: JobFacade.prototype,
    previous_result: ResultFacade.prototype};
  if (Object.keys(kettleObjects).includes(root)) {
    return member === undefined || member in kettleObjects[root] ? '' : `${root}.${member}`;
  }
  const names = root === 'Packages' ? path.slice(1) : path;
  const classAt = names.findIndex(name => /^[A-Z]/.test(name));
  // A field may be called org or net, but none has a member like a class.
  if (root !== 'Packages' && !(/^(javax?|org|com|net|edu)$/.test(root) && classAt >= 2)) return '';
  let node = packages;
  for (const name of classAt < 0 ? names : names.slice(0, classAt + 2)) {
    if (!Object.getOwnPropertyNames(node).includes(name)) return `Java's ${names.join('.')}`;
    node = node[name];
  }
  return '';
}
