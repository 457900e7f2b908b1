// Java's strings, numbers and lists as Rhino shows them to a script.

/**
 * A class, which Rhino also lets a script call without `new`.
 * @type {(make: Function, statics?: object) => any}
 */
function javaClass(make, statics = {}) {
  const constructor = function (/** @type {any[]} */ ...values) { return make(...values); };
  defineHidden(constructor, statics);
  return constructor;
}
/** @type {(statics: object) => any} */
const staticClass = statics => javaClass(() => ({...statics}), statics);

/** @type {(text: any) => JavaString | null} */
const javaString = text => text == null ? null : new JavaString(String(text));

/**
 * Java's `substring`, which fails outside the text.
 * @type {(text: string, from: number, to?: number) => string}
 */
function strictSubstring(text, from, to = text.length) {
  if (from < 0 || to > text.length || from > to) fail(`${quote(text)} has no part from ${from} to ${to}`);
  return text.substring(from, to);
}

/** @type {(a: string, b: string) => number} */
function compareTexts(a, b) {
  for (let at = 0; at < Math.min(a.length, b.length); ++at) {
    if (a[at] !== b[at]) return a.charCodeAt(at) - b.charCodeAt(at);
  }
  return a.length - b.length;
}

/**
 * Java takes a character as a number too.
 * @param {any} part
 */
const partOf = part => typeof part === 'number' ? String.fromCodePoint(part) : String(part);

/** java.lang.String. Where it lacks a method, JavaScript's applies. */
class JavaString {
  /** @param {string} text */
  constructor(text) { this.text = text; }
  toString() { return this.text; }
  valueOf() { return this.text; }
  toJSON() { return this.text; }
  length() { return this.text.length; }
  isEmpty() { return this.text === ''; }
  charAt(/** @type {number} */ at) { return strictSubstring(this.text, +at, +at + 1).charCodeAt(0); }
  equals(/** @type {any} */ other) { return isText(other) && this.text === String(other); }
  equalsIgnoreCase(/** @type {any} */ other) { return other != null && this.compareToIgnoreCase(other) === 0; }
  compareTo(/** @type {any} */ other) { return compareTexts(this.text, String(other)); }
  compareToIgnoreCase(/** @type {any} */ other) {
    return compareTexts(this.text.toLowerCase(), String(other).toLowerCase());
  }
  contains(/** @type {any} */ part) { return this.text.includes(part); }
  indexOf(/** @type {any} */ part, from = 0) { return this.text.indexOf(partOf(part), from); }
  lastIndexOf(/** @type {any} */ part, from = Infinity) { return this.text.lastIndexOf(partOf(part), from); }
  matches(/** @type {string} */ pattern) { return host.match(this.text, pattern) !== null; }
  hashCode() { return this.text.split('').reduce((hash, unit) => (Math.imul(hash, 31) + unit.charCodeAt(0)) | 0, 0); }
  getBytes(encoding = '') { return bytesOf(host.encode(this.text, encoding)); }
  toCharArray() { return this.text.split('').map(unit => unit.charCodeAt(0)); }
  split(/** @type {string} */ pattern, limit = 0) { return host.split(this.text, pattern, limit).map(javaString); }
  substring(/** @type {number} */ from, to = this.text.length) {
    return javaString(strictSubstring(this.text, +from, +to));
  }
  concat(/** @type {any} */ other) { return javaString(this.text + other); }
  toUpperCase() { return javaString(this.text.toUpperCase()); }
  toLowerCase() { return javaString(this.text.toLowerCase()); }
  trim() { return javaString(this.text.replace(/^[\0- ]+|(?<![\0- ])[\0- ]+$/g, '')); }
  replace(/** @type {any} */ part, /** @type {any} */ other) {
    if (typeof part.exec === 'function') return javaString(this.text.replace(part, other));
    return javaString(this.text.replaceAll(partOf(part), () => partOf(other)));
  }
  replaceAll(/** @type {string} */ pattern, /** @type {string} */ other) {
    return javaString(host.replace(this.text, pattern, other, true));
  }
  replaceFirst(/** @type {string} */ pattern, /** @type {string} */ other) {
    return javaString(host.replace(this.text, pattern, other, false));
  }
}
Object.setPrototypeOf(JavaString.prototype, Their.String.prototype);

/** @param {any} value */
function isText(value) { return typeof value === 'string' || value instanceof Their.String; }

/** @type {(digits: string) => never} */
const failInexact = digits => fail(`the Integer ${digits} is beyond 2^53, so JavaScript would round it`);

/** @param {string} digits */
function exactNumber(digits) {
  const number = Number(digits);
  return BigInt(number) === BigInt(digits) && Math.abs(number) <= 2 ** 53 ? number : failInexact(digits);
}

/**
 * Long.parseLong: the digits, checked.
 * @type {(text: any, bits?: number) => string}
 */
function integerDigits(text, bits = 64) {
  const digits = String(text);
  if (!/^[-+]?\d+$/.test(digits) || BigInt.asIntN(bits, BigInt(digits)) !== BigInt(digits)) {
    fail(`${quote(digits)} is not a whole number of ${bits} bits`);
  }
  return String(BigInt(digits));
}

const decimalSyntax = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/**
 * Double.parseDouble.
 * @param {any} text
 */
function parseDouble(text) {
  const digits = String(text).trim().replace(/(?<=[\d.])[dDfF]$/, '');
  return decimalSyntax.test(digits) || /^(NaN|[-+]?Infinity)$/.test(digits) ? Number(digits)
    : fail(`${quote(text)} is not a number`);
}

/** A Long, Integer, Double or BigDecimal. It keeps all its digits, and `+` joins it as text, as in Rhino. */
class JavaNumber {
  /** @param {number} type @param {string | number} exact Its digits, or a double that holds them all. */
  constructor(type, exact) {
    this.type = type;
    this.exact = exact;
  }
  get digits() { return Object.is(this.exact, -0) ? '-0' : String(this.exact); }
  [Symbol.toPrimitive](/** @type {string} */ hint) { return hint === 'number' ? this.doubleValue() : this.toString(); }
  toString() { return this.type === Type.Number ? host.doubleText(this.doubleValue()) : this.digits; }
  toJSON() { return this.doubleValue(); }
  doubleValue() {
    return this.type === Type.Integer && typeof this.exact === 'string' ? exactNumber(this.exact) : Number(this.exact);
  }
  floatValue() { return Math.fround(this.doubleValue()); }
  longValue() { return Math.trunc(this.doubleValue()) || 0; }
  intValue() { return this.longValue() | 0; }
  equals(/** @type {any} */ other) { return other != null && this.compareTo(other) === 0; }
  compareTo(/** @type {any} */ other) { return this.subtract(other).signum(); }
  signum() { return Math.sign(Number(this.digits)); }

  /** @type {(method: string, other?: any, scale?: number, rounding?: number) => JavaNumber} */
  calculate(method, other = 1, scale = -(2 ** 31), rounding = 7) {
    return new JavaNumber(Type.BigNumber, host.decimal(method, this.digits, String(other), scale, rounding));
  }
  add(/** @type {any} */ other) { return this.calculate('add', other); }
  subtract(/** @type {any} */ other) { return this.calculate('subtract', other); }
  multiply(/** @type {any} */ other) { return this.calculate('multiply', other); }
  /** The arguments end with a rounding mode, which a scale may precede. */
  divide(/** @type {any} */ other, /** @type {number[]} */ ...rest) {
    return this.calculate('divide', other, rest.length > 1 ? rest[0] : undefined, rest[rest.length - 1]);
  }
  setScale(/** @type {number} */ scale, rounding = 7) {
    const result = this.divide(1, scale, rounding === 7 ? 1 : rounding);
    return rounding !== 7 || result.equals(this) ? result : fail(`${this} needs rounding to have the scale ${scale}`);
  }
  negate() { return this.multiply(-1); }
  abs() { return this.multiply(this.signum() < 0 ? -1 : 1); }
  max(/** @type {JavaNumber} */ other) { return this.compareTo(other) < 0 ? other : this; }
  min(/** @type {JavaNumber} */ other) { return this.compareTo(other) > 0 ? other : this; }
  remainder(/** @type {any} */ other) { return this.calculate('remainder', other); }
  pow(/** @type {number} */ exponent) {
    if (!(exponent >= 0)) fail(`the exponent ${exponent} is negative`);
    let power = new JavaNumber(Type.BigNumber, '1');
    for (let left = exponent; left >= 1; --left) power = power.multiply(this);
    return power;
  }
  movePointLeft(/** @type {number} */ places) { return this.movePointRight(-places); }
  movePointRight(/** @type {number} */ places) { return this.multiply(`1E${Math.trunc(places)}`).add(0); }
  scale() { return this.calculate('scale').intValue(); }
  precision() { return this.calculate('precision').intValue(); }
  stripTrailingZeros() { return this.calculate('stripTrailingZeros'); }
  toPlainString() { return javaString(this.calculate('toPlainString')); }
}

/** java.util.ArrayList. */
class JavaList {
  /** @param {Iterable<any>} items */
  constructor(items = []) { this.items = typeof items === 'number' ? [] : [...items]; }
  [Symbol.iterator]() { return this.items[Symbol.iterator](); }
  toString() { return `[${this.items.map(javaText).join(', ')}]`; }
  size() { return this.items.length; }
  isEmpty() { return this.items.length === 0; }
  toArray() { return [...this.items]; }
  get(/** @type {number} */ index) {
    return +index in this.items ? javaItem(this.items[+index]) : fail(`a list of ${this.size()} has no item ${index}`);
  }
  indexOf(/** @type {any} */ item) {
    const key = keyOf(item);
    return this.items.findIndex(own => keyOf(own) === key);
  }
  contains(/** @type {any} */ item) { return this.indexOf(item) >= 0; }
  iterator() {
    let next = 0;
    return {hasNext: () => next < this.size(), next: () => this.get(next++)};
  }
  add(/** @type {any[]} */ ...indexAndItem) {
    const item = indexAndItem.pop();
    this.items.splice(indexAndItem.length > 0 ? indexAndItem[0] : this.items.length, 0, item);
    return true;
  }
  clear() { this.items = []; }
}

/**
 * What a collection of Java gives back for a script's value.
 * @param {any} item
 */
const javaItem = item => isText(item) ? javaString(item) : item === undefined ? null : item;

/**
 * Java's strings, numbers and dates are equal by value.
 * @param {any} key
 */
const keyOf = key => isText(key) ? String(key) : isNumber(key) ? +key
  : key instanceof JavaNumber ? `${key.type}\0${key.digits}` : key instanceof JavaDate ? `date\0${key.time}` : key;

/** java.util.HashMap, without the methods that would show Java's order of the keys. */
class JavaMap {
  constructor() { this.entries = new Map(); }
  size() { return this.entries.size; }
  isEmpty() { return this.entries.size === 0; }
  clear() { this.entries.clear(); }
  containsKey(/** @type {any} */ key) { return this.entries.has(keyOf(key)); }
  get(/** @type {any} */ key) { return javaItem(this.entries.get(keyOf(key))); }
  put(/** @type {any} */ key, /** @type {any} */ value) {
    const old = this.get(key);
    this.entries.set(keyOf(key), value);
    return old;
  }
  remove(/** @type {any} */ key) {
    const old = this.get(key);
    this.entries.delete(keyOf(key));
    return old;
  }
}

/** java.util.HashSet. */
class JavaSet {
  constructor() { this.items = new Set(); }
  size() { return this.items.size; }
  isEmpty() { return this.items.size === 0; }
  clear() { this.items.clear(); }
  contains(/** @type {any} */ item) { return this.items.has(keyOf(item)); }
  add(/** @type {any} */ item) { return this.items.size < this.items.add(keyOf(item)).size; }
  remove(/** @type {any} */ item) { return this.items.delete(keyOf(item)); }
}
