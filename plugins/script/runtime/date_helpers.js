// Kettle's helper functions on dates.

/** @param {number} time */
const isWorkingDay = time => ![1, 7].includes(dateField(time, Field.DAY_OF_WEEK));
/** @type {(time: number, days: number) => number} */
function addDays(time, days) {
  const sum = time + Math.trunc(days) * millisPerDay;
  const isPlain = Math.abs(days) < 1e6 && offsetOfDay(dayOf(time)) === offsetOfDay(dayOf(sum));
  return isPlain ? sum : host.addToDate('', time, days, Unit.Day);
}

/**
 * Never goes back.
 * @type {(time: number, count: number) => number}
 */
function addWorkingDays(time, count) {
  for (let left = count; left >= 1; left -= Number(isWorkingDay(time))) time = addDays(time, 1);
  return time;
}

/**
 * Counts from the end towards the start, and is never negative.
 * @type {(start: number, end: number) => number}
 */
function workingDaysBetween(start, end) {
  const step = end < start ? 1 : -1;
  const goal = start + offsetAt(start);
  let count = 0;
  for (let time = end; (goal - time - offsetAt(time)) * step > 0; time = addDays(time, step)) {
    count += Number(isWorkingDay(time));
  }
  return count;
}

/** @type {Record<string, number>} */
const unitOfCode = {
  y: Unit.Year, m: Unit.Month, w: Unit.Week, hh: Unit.Hour, mi: Unit.Minute, ss: Unit.Second,
};
/** @type {Record<string, number>} */
const millisOfCode = {w: 7 * millisPerDay, hh: 3600000, mi: 60000, ss: 1000};
/** @type {Record<string, number>} */
const dayFieldOfCode = {m: Field.DAY_OF_MONTH, w: Field.DAY_OF_WEEK, wm: Field.DAY_OF_WEEK_IN_MONTH};

/** @type {(start: number, end: number, code: string) => number} */
function dateDifference(start, end, code) {
  const apart = (/** @type {number} */ field) => dateField(end, field) - dateField(start, field);
  if (code === 'y') return apart(Field.YEAR);
  if (code === 'm') return 12 * apart(Field.YEAR) + apart(Field.MONTH);
  if (code === 'wd') return workingDaysBetween(start, end);
  const shift = offsetAt(end) - offsetAt(start);
  const byClock = shift !== 0 && (host.property('KETTLE_DATEDIFF_DST_AWARE') || 'Y') === 'Y';
  return Math.trunc((end - start + (byClock ? shift : 0)) / (millisOfCode[code] || millisPerDay)) + 0;
}

/**
 * Level 0 drops milliseconds, 1 seconds too, and so on to 5.
 * @type {(time: number, level: number) => number}
 */
function truncateDate(time, level) {
  if (!(level >= 0 && level <= 5)) fail(`the level of truncDate is ${level}, not 0 to 5`);
  return timeFromParts('', clockFields.map(
    (field, index) => index < 6 - level ? dateField(time, field) : Number(field === Field.DAY_OF_MONTH)));
}

/** By mask, for the run's zone and locale. A text that depends on the day alone is made once. */
const dateFormatters = remembering((/** @type {string} */ mask) => {
  const [showsZone, showsClock] = [/[zZX]/.test(mask), /[aHkKhmsS]/.test(mask)];
  const textOfDay = rememberingDays(day => host.formatDate('UTC', day * millisPerDay, mask));
  return (/** @type {number} */ time) => {
    const wall = time + offsetAt(time);
    const day = dayOf(wall);
    return showsZone || (showsClock && wall !== day * millisPerDay) ? host.formatDate('', time, mask) : textOfDay(day);
  };
});

/** @type {(field: number) => any} */
const fieldHelper = field => unlessNull(date => dateField(timeOf(date), field), NaN);

/** @type {Helpers} */
const dateHelpers = {
  year: fieldHelper(Field.YEAR),
  month: fieldHelper(Field.MONTH),
  week: fieldHelper(Field.WEEK_OF_YEAR),
  quarter: unlessNull(date => Math.floor(dateField(timeOf(date), Field.MONTH) / 3) + 1, NaN),
  getDayNumber: unlessNull((date, code) =>
    isDate(date) ? dateField(timeOf(date), dayFieldOfCode[String(code).toLowerCase()] || Field.DAY_OF_YEAR) : null,
  NaN),
  isDate: unlessNull(isDate),
  isWorkingDay: unlessNull(date => isDate(date) ? isWorkingDay(timeOf(date)) : null),
  getNextWorkingDay: unlessNull(date => new JavaDate(addWorkingDays(timeOf(date), 1))),
  truncDate: unlessNull((date, level) => new JavaDate(truncateDate(timeOf(date), Math.trunc(level)))),
  getFiscalDate: unlessNull((date, firstDay) => {
    const year = dateField(timeOf(date), Field.YEAR);
    const days = (timeOf(date) - host.parseDate('', `${firstDay}${year}`, 'dd.MM.yyyy')) / millisPerDay;
    return new JavaDate(addDays(timeFromParts('', [year + 1, 0, 1]), days));
  }),
  dateAdd: unlessNull((date, unit, amount) => {
    if (unit == null || amount == null) return unit === null || amount === null ? null : undefined;
    const code = String(unit).toLowerCase();
    if (code === 'd') return new JavaDate(addDays(timeOf(date), +amount));
    if (code === 'wd') return new JavaDate(addWorkingDays(timeOf(date), +amount));
    return new JavaDate(code in unitOfCode ? host.addToDate('', timeOf(date), +amount, unitOfCode[code])
      : timeOf(date));
  }),
  dateDiff: unlessNull((start, end, unit) => end === null || unit === null ? NaN : end === undefined ? undefined
    : dateDifference(timeOf(start), timeOf(end), String(unit).toLowerCase()), NaN),
  date2str(date, mask = shortDateMask, language = undefined, zone = undefined) {
    if (date == null) return date;
    if (mask === null || language === null || zone === null) return null;
    if (language === undefined) return dateFormatters(`${mask}`)(timeOf(date));
    return host.formatDate(zone, timeOf(date), mask, languageOf(language));
  },
  str2date: unlessNull((text, mask = shortDateMask, language = undefined, zone = undefined) =>
    mask === null || language === null || zone === null ? null
      : new JavaDate(host.parseDate(zone, String(text), mask, languageOf(language)))),
};
