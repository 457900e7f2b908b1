// The mutable Value objects of compatibility mode.

const valueDateMask = 'yyyy/MM/dd HH:mm:ss.SSS';

/** @param {any} data A script's value. */
function typeOf(data) {
  if (data instanceof JavaNumber) return data.type;
  if (typeof data === 'number' || data instanceof Their.Number) return Type.Number;
  if (typeof data === 'boolean' || data instanceof Their.Boolean) return Type.Boolean;
  return isDate(data) ? Type.Date : isBytes(data) ? Type.Binary : Type.String;
}

/** @param {any} data */
const toValue = data => data instanceof Value ? data : new Value('', Type.None, null).setValue(data);

class Value {
  /**
   * @param {string} name
   * @param {number} type
   * @param {any} data Null, a primitive, a JavaDate, bytes, or a JavaNumber where a double would lose digits.
   */
  constructor(name, type, data, size = -1, precision = -1) {
    this.name = name;
    this.type = type;
    this.data = data;
    this.size = size;
    this.precision = precision;
  }

  /** @type {(type: number, data: any) => this} */
  become(type, data) {
    if (type !== this.type) this.size = this.precision = -1;
    this.type = type;
    this.data = data;
    return this;
  }

  /** @returns {Value} */
  setValue(/** @type {any} */ data) {
    if (data instanceof Value) {
      this.become(data.type, data.data).setLength(data.size, data.precision);
      return this;
    }
    if (data == null) return this.setNull();
    const type = typeOf(data);
    if (type === Type.Date) return this.become(type, new JavaDate(timeOf(data)));
    return this.become(type, type === Type.String ? String(data) : data.valueOf());
  }
  setNull(isNull = true) { return isNull ? this.become(this.type, null) : this; }
  Clone() { return new Value(this.name, this.type, this.data, this.size, this.precision); }
  clone() { return this.Clone(); }

  getName() { return javaString(this.name); }
  setName(/** @type {any} */ name) { this.name = String(name); }
  getType() { return this.type; }
  setType(/** @type {number} */ type) {
    const data = this.as(+type);
    this.become(+type, data instanceof JavaString ? data.text : data);
  }
  getTypeDesc() { return javaString(typeNames[this.type]); }
  getLength() { return this.size; }
  getPrecision() { return this.type === Type.Integer ? 0 : this.precision; }
  setLength(/** @type {number} */ size, precision = this.precision) { Object.assign(this, {size, precision}); }
  setPrecision(/** @type {number} */ precision) { this.precision = precision; }
  isNull() { return this.data === null; }
  isEmpty() { return this.type === Type.None; }
  isNumeric() { return this.type === Type.Number || this.type === Type.Integer || this.type === Type.BigNumber; }

  /** @returns {string} */
  text() {
    switch (this.type) {
      case Type.Number: return host.doubleText(this.data);
      case Type.Date: return host.formatDate('', this.data.time, valueDateMask);
      case Type.Boolean: return this.data ? 'Y' : 'N';
      case Type.Binary: return host.decode(charactersOf(this.data), '');
      default: return String(this.data);
    }
  }
  getString() { return this.isNull() ? null : new JavaString(this.text()); }
  getStringLength() { return this.isNull() ? 0 : this.text().length; }
  /** @returns {number} */
  getNumber() {
    if (this.type === Type.String) return decimalSyntax.test(String(this.data).trim()) ? Number(this.data) : 0;
    return this.data instanceof JavaDate ? this.data.time : Number(this.data);
  }
  getInteger() {
    if (this.type === Type.String) return /^\s*[-+]?\d+$/.test(this.data) ? exactNumber(this.data) : 0;
    return (this.type === Type.BigNumber ? Math.trunc : Math.round)(this.getNumber()) || 0;
  }
  getBigNumber() {
    if (this.isNull()) return null;
    return newDecimal(this.isNumeric() || this.type === Type.String ? this.text() : this.getNumber());
  }
  getBoolean() {
    if (this.type === Type.String) return /^(y|yes|true|1)$/i.test(this.data);
    return this.type !== Type.Date && this.getNumber() !== 0;
  }
  getDate() {
    if (this.isNull() || this.type === Type.Boolean) return null;
    if (this.type !== Type.String) return new JavaDate(this.getInteger());
    const parse = () => new JavaDate(host.parseDate('', this.data, valueDateMask));
    return succeeds(parse) ? parse() : null;
  }
  getBytes() { return this.type === Type.Binary || this.isNull() ? this.data : new JavaString(this.text()).getBytes(); }

  /**
   * As the getter for that type has it.
   * @param {number} type
   */
  as(type) {
    if (this.isNull() || type === this.type) return this.data;
    const getters = /** @type {any} */ (this);
    return getters[type === Type.Binary ? 'getBytes' : type > Type.Binary ? 'getDate' : `get${typeNames[type]}`]();
  }

  /** Numbers have a blank for the sign, and all is padded to the length. */
  toString(pads = true) {
    if (!pads && (this.type === Type.String || this.type === Type.Number)) return this.isNull() ? '' : this.text();
    if (this.isNull()) return ''.padEnd(Math.min(this.size, 16384));
    if (this.type === Type.String) return this.size > 0 ? this.data.padEnd(Math.min(this.size, 16384)) : this.data;
    if (this.type === Type.Boolean) return String(this.data);
    if (this.type !== Type.Number && this.type !== Type.Integer) return this.text();
    const sign = this.getNumber() < 0 ? '' : ' ';
    if (this.size < 1) return sign +
      host.formatNumber(this.getNumber(), this.type === Type.Number ? '0.0########' : '0');
    if (this.type === Type.Integer) return sign + host.formatNumber(this.getNumber(), '0'.repeat(this.size));
    const [whole, fraction] = this.precision < 0 ? [this.size, 2]
      : [Math.max(this.size - this.precision, 0), this.precision];
    return sign + host.formatNumber(this.getNumber(), `${'0'.repeat(whole)}.${'0'.repeat(fraction)}`);
  }

  compare(/** @type {any} */ data, ignoresCase = true) {
    const other = toValue(data);
    const [isBlank, isOtherBlank] = [this, other].map(value => value.data === null || value.data === '');
    if (isBlank || isOtherBlank) return Number(isOtherBlank) - Number(isBlank);
    if (this.type !== Type.String) return Math.sign(this.getNumber() - other.getNumber());
    const text = new JavaString(trimmed(this.data, 2));
    return text[ignoresCase ? 'compareToIgnoreCase' : 'compareTo'](trimmed(other.text(), 2));
  }
  equals(/** @type {any} */ other) { return this.compare(other) === 0; }
  isEqualTo(/** @type {any} */ other) { return this.equals(other); }
  nvl(/** @type {any} */ other) { return this.isNull() ? this.setValue(other) : this; }

  /** @type {(method: 'add' | 'subtract' | 'multiply' | 'divide', data: any) => Value} */
  calculate(method, data) {
    const other = toValue(data);
    if (method !== 'add' && this.isNull()) return this;
    if (!this.isNumeric()) fail(`${this.name} is a ${typeNames[this.type]}, not a number`);
    if (/multiply|divide/.test(method) && other.isNull()) return this.setNull();
    if (this.type === Type.BigNumber) {
      return this.setValue(newDecimal(this.data || 0).calculate(method, other.getBigNumber() || 0, undefined, 4));
    }
    const type = method === 'multiply' && other.type !== Type.Integer ? Type.Number : this.type;
    const [a, b] = [this.getNumber(), type === Type.Integer ? other.getInteger() : other.getNumber()];
    const result = {add: a + b, subtract: a - b, multiply: a * b, divide: a / b}[method];
    return this.become(type, type === Type.Integer ? exactNumber(String(BigInt(Math.trunc(result)))) : result);
  }
  plus(/** @type {any} */ other) {
    return this.type === Type.String ? this.setValue(`${this.getString()}${toValue(other).getString()}`)
      : this.calculate('add', other);
  }
  minus(/** @type {any} */ other) { return this.calculate('subtract', other); }
  multiply(/** @type {any} */ other) { return this.calculate('multiply', other); }
  divide(/** @type {any} */ other) { return this.calculate('divide', other); }
  abs() { return this.getNumber() < 0 ? this.multiply(new Value('', Type.Integer, -1)) : this; }
  round(/** @type {number | undefined} */ places) {
    if (this.isNull()) return this;
    if (places === undefined) return this.setValue(Math.round(this.getNumber()));
    const rounded = newDecimal(this.text()).setScale(places, 6);
    return this.setValue(this.type === Type.BigNumber ? rounded : rounded.doubleValue());
  }
  /** A date loses its time of day, unless a level says otherwise. */
  trunc(level = this.type === Type.Date ? 3 : 0) {
    if (this.isNull() || this.type === Type.Integer || this.type === Type.BigNumber) return this;
    if (this.type === Type.Date) return this.setValue(new JavaDate(truncateDate(this.data.time, level)));
    return this.setValue(Math.floor(this.getNumber() * 10 ** level) / 10 ** level);
  }
  sign() { return this.isNull() ? this : this.become(this.type, Math.sign(this.getNumber())); }
  length() { return this.become(this.isNull() ? Type.Integer : Type.Number, this.getStringLength()); }
  sysdate() { return this.setValue(new Their.Date()); }
}

/**
 * Adds methods that change a Value in place, and leave null as it is.
 * @param {number} from The type that they need; String for any, and Number for any numeric one.
 * @param {number} to
 * @param {Helpers} changes Each takes the text, number or milliseconds, then the script's arguments.
 */
function defineChanges(from, to, changes) {
  for (const [name, change] of Object.entries(changes)) {
    /** @this {Value} @param {any} a @param {any} b @param {any} c @param {any} d */
    const method = function (a, b, c, d) {
      if (this.isNull()) return from === Type.Number && to === from ? this : this.become(to, null);
      if (from !== Type.String && (from === Type.Number ? !this.isNumeric() : this.type !== from)) {
        fail(`${name} needs a ${typeNames[from]}, and ${this.name} is a ${typeNames[this.type]}`);
      }
      const own = from === Type.String ? this.text() : this.getNumber();
      const result = change(own, dataOf(a), dataOf(b), dataOf(c), dataOf(d));
      return this.become(to, to === Type.Date ? new JavaDate(result) : result);
    };
    defineHidden(Value.prototype, {[name]: method});
  }
}

/** @param {any} value */
const dataOf = value => value instanceof Value ? value.data : value;

/**
 * Methods that turn a Value into the answer to a test.
 * @type {Record<string, (own: Value, other: Value) => boolean>}
 */
const valueTests = {
  equal: (own, other) => own.compare(other) === 0,
  different: (own, other) => own.compare(other) !== 0,
  greater: (own, other) => own.compare(other) > 0,
  greater_equal: (own, other) => own.compare(other) >= 0,
  smaller: (own, other) => own.compare(other) < 0,
  smaller_equal: (own, other) => own.compare(other) <= 0,
  bool_and: (own, other) => own.getBoolean() && other.getBoolean(),
  bool_or: (own, other) => own.getBoolean() || other.getBoolean(),
  bool_xor: (own, other) => own.getBoolean() !== other.getBoolean(),
  bool_not: own => !own.getBoolean(),
};
defineHidden(Value.prototype, membersFor(Object.keys(valueTests), name =>
  /** @this {Value} @param {any} other */
  function (other) { return this.setValue(valueTests[name](this, toValue(other))); }));

defineChanges(Type.String, Type.String, {
  upper: textHelpers.upper,
  lower: textHelpers.lower,
  initcap: textHelpers.initCap,
  trim: text => trimmed(text, 3),
  ltrim: text => trimmed(text, 1),
  rtrim: text => trimmed(text, 2),
  replace: (text, part, other) => text.replaceAll(String(part), () => String(other)),
  substr: (text, from, to = -1) => from < 0 ? text : strictSubstring(text, +from, to < 0 ? text.length : +to),
  leftstr: (text, size) => text.slice(0, size),
  rightstr: (text, size) => text.slice(Math.max(text.length - size, 0)),
  lpad: (text, size, filler = ' ') => (padding(text, filler, size) + text).slice(-size),
  rpad: (text, size, filler = ' ') => text.padEnd(size, filler).slice(0, size),
});
defineChanges(Type.String, Type.Boolean, {
  startsWith: (text, part) => text.startsWith(part),
  like: (text, part) => text.includes(part),
});
defineChanges(Type.String, Type.Number,
  {str2num: (text, mask, ...symbols) => host.parseNumber(text, mask, '', ...symbols)});
defineChanges(Type.String, Type.Date, {str2dat: (text, mask = shortDateMask) => host.parseDate('', text, mask)});
defineChanges(Type.Number, Type.String,
  {num2str: (number, mask, ...symbols) => host.formatNumber(number, mask, '', ...symbols)});
defineChanges(Type.Number, Type.Date, {num2dat: Math.round});
defineChanges(Type.Number, Type.Number, {
  ...membersFor('acos asin atan atan2 ceil cos exp floor log sin sqrt tan'.split(' '),
    (/** @type {'sin'} */ name) => Math[name]),
  power: Math.pow,
  mod: (number, divisor) => number - divisor * Math.floor(number / divisor),
});
defineChanges(Type.Date, Type.String, {dat2str: (time, mask = shortDateMask) => dateFormatters(String(mask))(time)});
defineChanges(Type.Date, Type.Integer, {dat2num: time => time});
defineChanges(Type.Date, Type.Date, {
  add_days: addDays,
  add_months: (time, months) => host.addToDate('', time, months, Unit.Month),
  first_day: time => withField(time, Field.DAY_OF_MONTH, 1),
  last_day: time => withField(time, Field.DAY_OF_MONTH, new JavaCalendar(time).getActualMaximum(Field.DAY_OF_MONTH)),
});

/**
 * Adds isString, isDate and their kin to a class whose objects have a type.
 * @param {object} prototype
 */
function defineTypeTests(prototype) {
  defineHidden(prototype, membersFor(typeNames.map(name => `is${name}`), (_, type) =>
    /** @this {{type: number}} */
    function () { return this.type === type || (type === Type.Date && this.type === Type.Timestamp); }));
}
defineTypeTests(Value.prototype);
