// java.util.Date, Calendar and SimpleDateFormat, on the SDK's calendar and masks.

/** Calendar's fields, in the order of their numbers. */
const Field = membersFor(['ERA', 'YEAR', 'MONTH', 'WEEK_OF_YEAR', 'WEEK_OF_MONTH', 'DAY_OF_MONTH', 'DAY_OF_YEAR',
  'DAY_OF_WEEK', 'DAY_OF_WEEK_IN_MONTH', 'AM_PM', 'HOUR', 'HOUR_OF_DAY', 'MINUTE', 'SECOND', 'MILLISECOND',
  'ZONE_OFFSET',
  'DST_OFFSET'], (_, index) => index);
/** DateUnit of expr/dates.h. */
const Unit = {Millisecond: 0, Second: 1, Minute: 2, Hour: 3, Day: 4, Week: 5, Month: 6, Year: 8};
/** What one step of each Calendar field is, from YEAR on. */
const unitOfField = [Unit.Year, Unit.Month, Unit.Week, Unit.Week, Unit.Day, Unit.Day, Unit.Day, Unit.Week, Unit.Hour,
  Unit.Hour, Unit.Hour, Unit.Minute, Unit.Second, Unit.Millisecond];
const clockFields = [Field.YEAR, Field.MONTH, Field.DAY_OF_MONTH, Field.HOUR_OF_DAY, Field.MINUTE, Field.SECOND,
  Field.MILLISECOND];
/** What a SimpleDateFormat without a mask uses. */
const shortDateMask = 'M/d/yy h:mm a';

const millisPerDay = 86400000;

/**
 * Remembers what a function gives for the days of some twenty years. Rows repeat their days, and a look-up is cheaper
 * than a call to the host. Unlike `remembering` it hashes nothing.
 * @type {<V>(compute: (day: number) => V) => (day: number) => V}
 */
const rememberingDays = compute => {
  const size = 8192;
  let days = new Int32Array(0);
  /** @type {any[]} */
  let values = [];
  return day => {
    const slot = day & (size - 1);
    if (days.length === 0) [days, values] = [new Int32Array(size), new Array(size)];
    if (days[slot] !== day || values[slot] === undefined) {
      values[slot] = compute(day);
      days[slot] = day;
    }
    return values[slot];
  };
};

/** @type {(zone: string, time: number) => number} */
const offsetIn = (zone, time) =>
  host.dateField(zone, time, Field.ZONE_OFFSET) + host.dateField(zone, time, Field.DST_OFFSET);
/** NaN if the clocks change on that day. */
const offsetOfDay = rememberingDays(day => {
  const offset = offsetIn('', day * millisPerDay);
  return offset === offsetIn('', (day + 1) * millisPerDay - 1) ? offset : NaN;
});
/** @param {number} time */
const dayOf = time => Math.floor(time / millisPerDay) | 0;

/**
 * In the run's zone.
 * @param {number} time
 */
function offsetAt(time) {
  const offset = offsetOfDay(dayOf(time));
  return Number.isNaN(offset) ? offsetIn('', time) : offset;
}

/** The fields up to DAY_OF_WEEK_IN_MONTH, by the day on the wall. */
const fieldsOfDay = Array.from({length: Field.AM_PM},
  (_, field) => rememberingDays(day => host.dateField('UTC', day * millisPerDay, field)));
/** @type {(time: number, field: number) => number} */
const dateField = (time, field) =>
  field < Field.AM_PM ? fieldsOfDay[field](dayOf(time + offsetAt(time))) : host.dateField('', time, field);

/** @type {(zone: string, parts: number[]) => number} */
function timeFromParts(zone, [year, month, day, hour = 0, minute = 0, second = 0, millisecond = 0]) {
  return host.makeDate(zone, year, month, day, ((hour * 60 + +minute) * 60 + +second) * 1000 + +millisecond);
}

/** @param {any} value */
function isDate(value) { return value instanceof JavaDate || value instanceof Their.Date; }

/**
 * The milliseconds of a Java or JavaScript date.
 * @param {any} date
 * @returns {number}
 */
function timeOf(date) {
  return isDate(date) ? date.getTime() || 0 : fail(`${quote(date)} is not a date`);
}

/** It has no `valueOf`, so that arithmetic and comparisons see its text; pinned by javascript-date-objects. */
class JavaDate {
  /** @param {number} time @param {number} [nanos] Of a Timestamp, past the millisecond. */
  constructor(time, nanos) {
    this.time = time;
    this.nanos = nanos;
  }
  toString() {
    if (this.nanos === undefined) return host.formatDate('', this.time, 'EEE MMM dd HH:mm:ss zzz y', 'en');
    const fraction = String(this.getNanos()).padStart(9, '0').replace(/(?<=.)0+$/, '');
    return `${host.formatDate('', this.time, 'yyyy-MM-dd HH:mm:ss')}.${fraction}`;
  }
  toJSON() { return this.toString(); }
  toGMTString() { return javaString(host.formatDate('UTC', this.time, "d MMM y HH:mm:ss 'GMT'", 'en')); }
  toLocaleString() { return javaString(host.formatDate('', this.time, 'MMM d, yyyy h:mm:ss a')); }
  getTime() { return this.time; }
  setTime(/** @type {number} */ time) { this.time = Math.trunc(time); }
  getNanos() { return dateField(this.time, Field.MILLISECOND) * 1e6 + (this.nanos || 0); }
  getDay() { return dateField(this.time, Field.DAY_OF_WEEK) - 1; }
  getTimezoneOffset() { return -offsetAt(this.time) / 60000; }
  compareTo(/** @type {any} */ other) { return Math.sign(this.time - timeOf(other)); }
  after(/** @type {any} */ other) { return this.compareTo(other) > 0; }
  before(/** @type {any} */ other) { return this.compareTo(other) < 0; }
  equals(/** @type {any} */ other) { return isDate(other) && this.compareTo(other) === 0; }
  clone() { return new JavaDate(this.time, this.nanos); }
}
['Year', 'Month', 'Date', 'Hours', 'Minutes', 'Seconds'].forEach((name, index) => {
  const base = name === 'Year' ? 1900 : 0;
  defineHidden(JavaDate.prototype, {
    /** @this {JavaDate} */
    [`get${name}`]() { return dateField(this.time, clockFields[index]) - base; },
    /** @this {JavaDate} @param {number} value */
    [`set${name}`](value) { this.time = withField(this.time, clockFields[index], +value + base); },
  });
});

/** @param {any} text */
function parseTimestamp(text) {
  const [, seconds, fraction = ''] = /^\s*(\d{4}-\d\d?-\d\d? \d+:\d+:\d+)(?:\.(\d{1,9}))?\s*$/.exec(text) ||
    fail(`${quote(text)} is not a timestamp`);
  const nanos = Number(fraction.padEnd(9, '0'));
  return new JavaDate(host.parseDate('', seconds, 'yyyy-MM-dd HH:mm:ss') + Math.floor(nanos / 1e6), nanos % 1e6);
}

/** @type {(time: number, field: number, value: number) => number} */
function withField(time, field, value) {
  const calendar = new JavaCalendar(time);
  calendar.set(field, value);
  return calendar.getTimeInMillis();
}

class JavaTimeZone {
  /** @param {string} id */
  constructor(id) { this.id = id; }
  getID() { return javaString(this.id); }
  getOffset(/** @type {number} */ time) { return offsetIn(this.id, time); }
  getRawOffset() { return host.dateField(this.id, Date.now(), Field.ZONE_OFFSET); }
  inDaylightTime(/** @type {any} */ date) { return host.dateField(this.id, timeOf(date), Field.DST_OFFSET) !== 0; }
}

class JavaLocale {
  /** @param {string} language */
  constructor(language, country = '') {
    this.id = String(language).toLowerCase() + (country == '' ? '' : `_${String(country).toUpperCase()}`);
  }
  toString() { return this.id; }
}

class JavaCalendar {
  /** @param {number} time */
  constructor(time, zone = '') {
    this.time = time;
    this.zone = zone;
    /** Both are 0 for the locale's rule. */
    this.firstWeekday = this.minimalDays = 0;
    /** The `clockFields` while some are being set, as a day that a month lacks must not carry over yet. */
    this.parts = /** @type {number[] | null} */ (null);
  }
  getTimeInMillis() {
    if (this.parts) this.setTimeInMillis(timeFromParts(this.zone, this.parts));
    return this.time;
  }
  setTimeInMillis(/** @type {number} */ time) {
    this.time = Math.trunc(time);
    this.parts = null;
  }
  getTime() { return new JavaDate(this.getTimeInMillis()); }
  setTime(/** @type {any} */ date) { this.setTimeInMillis(timeOf(date)); }
  getTimeZone() { return new JavaTimeZone(this.zone || host.zones()[0]); }
  setTimeZone(/** @type {JavaTimeZone} */ zone) { this.zone = zone.id; }
  getFirstDayOfWeek() { return this.firstWeekday || host.firstWeekday(); }
  setFirstDayOfWeek(/** @type {number} */ weekday) { this.firstWeekday = +weekday; }
  setMinimalDaysInFirstWeek(/** @type {number} */ days) { this.minimalDays = +days; }
  get(/** @type {number} */ field) {
    return host.dateField(this.zone, this.getTimeInMillis(), +field, this.firstWeekday, this.minimalDays);
  }
  /** Takes a field and its value, or a year, a month, a day and so on. */
  set(/** @type {number[]} */ ...values) {
    const [field, value] = values.map(Math.trunc);
    if (values.length > 2) {
      values.forEach((part, index) => this.set(clockFields[index], part));
    } else if (clockFields.includes(field)) {
      this.parts = this.parts || clockFields.map(part => this.get(part));
      this.parts[clockFields.indexOf(field)] = value;
    } else {
      const first = this.getFirstDayOfWeek();
      const position = (/** @type {number} */ number) =>
        field === Field.DAY_OF_WEEK ? (number - first + 7) % 7 : number;
      this.add(field, position(value) - position(this.get(field)));
    }
  }
  add(/** @type {number} */ field, /** @type {number} */ amount) {
    const unit = unitOfField[field - 1];
    if (unit === undefined) fail(`a calendar cannot change its field ${field}`);
    this.time = host.addToDate(this.zone, this.getTimeInMillis(), field === Field.AM_PM ? 12 * amount : amount, unit);
  }
  clear(/** @type {number | undefined} */ field) {
    const first = [1970, 0, 1, 0, 0, 0, 0];
    if (field === undefined) this.parts = first;
    else this.set(field, first[clockFields.indexOf(field)] || 0);
  }
  isLeapYear(/** @type {number} */ year) {
    return dateField(timeFromParts('', [year, 1, 29, 12]), Field.MONTH) === 1;
  }
  getActualMinimum(/** @type {number} */ field) {
    return field === Field.DAY_OF_MONTH || field === Field.DAY_OF_YEAR ? 1 : fail('getActualMinimum knows only days');
  }
  getActualMaximum(/** @type {number} */ field) {
    if (field !== Field.DAY_OF_MONTH && field !== Field.DAY_OF_YEAR) fail('getActualMaximum knows only days');
    const month = field === Field.DAY_OF_YEAR ? 11 : this.get(Field.MONTH);
    return host.dateField(this.zone, timeFromParts(this.zone, [this.get(Field.YEAR), month + 1, 0, 12]), field);
  }
  compareTo(/** @type {JavaCalendar} */ other) { return this.getTime().compareTo(other.getTime()); }
  after(/** @type {JavaCalendar} */ other) { return this.compareTo(other) > 0; }
  before(/** @type {JavaCalendar} */ other) { return this.compareTo(other) < 0; }
  clone() { return Object.assign(new JavaCalendar(this.getTimeInMillis()), this); }
}

/**
 * Takes a year, a month, a day and so on, or a zone.
 * @param {any[]} values
 */
function newCalendar(...values) {
  if (values.length > 2) return new JavaCalendar(timeFromParts('', values));
  return new JavaCalendar(Date.now(), values[0] instanceof JavaTimeZone ? values[0].id : '');
}

class JavaDateFormat {
  constructor(mask = shortDateMask, locale = '') {
    this.mask = String(mask);
    this.locale = String(locale);
    this.zone = '';
    this.strict = false;
  }
  applyPattern(/** @type {string} */ mask) { this.mask = String(mask); }
  toPattern() { return javaString(this.mask); }
  setTimeZone(/** @type {JavaTimeZone} */ zone) { this.zone = zone.id; }
  setLenient(/** @type {boolean} */ lenient) { this.strict = !lenient; }
  format(/** @type {any} */ date) {
    return javaString(host.formatDate(this.zone, typeof date === 'number' ? date : timeOf(date), this.mask,
      this.locale));
  }
  parse(/** @type {any} */ text) {
    return new JavaDate(host.parseDate(this.zone, String(text), this.mask, this.locale, this.strict));
  }
}
