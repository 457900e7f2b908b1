// Where Rhino's standard library differs from today's; pinned by javascript-standard-library.

/** @type {Record<string, string>} */
const maskOfDateMethod = {
  toString: "EEE MMM dd yyyy HH:mm:ss 'GMT'Z (zzz)", toTimeString: "HH:mm:ss 'GMT'Z (zzz)",
  toLocaleString: 'MMMM d, yyyy h:mm:ss a z', toLocaleDateString: 'MMMM d, yyyy', toLocaleTimeString: 'h:mm:ss a z',
};

/**
 * The engine multiplies for a whole exponent, and so rounds more than once.
 * @type {(base: any, exponent: any) => number}
 */
function power(base, exponent) {
  const quick = (+base) ** +exponent;
  return exponent > 2 && exponent < Infinity && !Number.isSafeInteger(quick) ? host.power(+base, +exponent) : quick;
}

function installRhinoLibrary() {
  defineHidden(scope.Math, {pow: power});
  const standardParseInt = parseInt;
  defineHidden(scope, {
    parseInt: (/** @type {any} */ text, /** @type {any} */ radix) => {
      const digits = String(text);
      const isOctal = (radix | 0) === 0 && digits.charCodeAt(0) <= 48 && /^\s*[-+]?0\d/.test(digits);
      return isOctal ? standardParseInt(digits.replace('0', ''), 8) : standardParseInt(digits, radix);
    },
  });
  defineHidden(Their.String.prototype, {
    equals(/** @type {any} */ other) { return String(this) === String(other); },
    equalsIgnoreCase(/** @type {any} */ other) { return String(this).toLowerCase() === String(other).toLowerCase(); },
  });
  defineHidden(Their.Number.prototype, {toLocaleString() { return this.toString(); }});
  defineHidden(Their.Date.prototype, membersFor(Object.keys(maskOfDateMethod), method =>
    /** @this {Date} */
    function () {
      const time = this.getTime();
      return Number.isNaN(time) ? 'Invalid Date'
        : host.formatDate('', time, maskOfDateMethod[method], 'en').replace('GMT+0000', 'GMT-0000');
    }));
}

/** The engine's Date knows only the machine's zone. This moves it to the run's, if `user.timezone` names another. */
function installRunZone() {
  const [zone, machineZone] = host.zones();
  if (zone === machineZone) return;
  /** @param {number} wall */
  const instantOf = wall => wall - offsetAt(wall - offsetAt(wall));
  const methods = /** @type {any} */ (Their.Date.prototype);
  /** @param {Date} date @returns {any} */
  const shifted = date => new Their.Date(date.getTime() + offsetAt(date.getTime()));
  for (const part of ['FullYear', 'Month', 'Date', 'Day', 'Hours', 'Minutes', 'Seconds', 'Milliseconds']) {
    methods[`get${part}`] = function () { return shifted(this)[`getUTC${part}`](); };
    if (part === 'Day') continue;
    methods[`set${part}`] = function (/** @type {number[]} */ ...values) {
      return this.setTime(instantOf(shifted(this)[`setUTC${part}`](...values)));
    };
  }
  methods.getYear = function () { return this.getFullYear() - 1900; };
  methods.getTimezoneOffset = function () { return -offsetAt(this.getTime()) / 60000; };
  const standardParse = Date.parse;
  Their.Date.parse = text => /^\d{4}(-\d\d){0,2}$|\dZ|GMT|UTC?\b|[ECMP][SD]T\b|:\d\d(\.\d+)? ?[-+]\d/.test(text)
    ? standardParse(text) : instantOf(standardParse(text + (/\dT\d/.test(text) ? 'Z' : ' UTC')));
  scope.Date = new Proxy(Their.Date, {
    construct(_, values) {
      if (values.length > 1) return new Their.Date(instantOf(Date.UTC(.../** @type {[number, number]} */ (values))));
      return values.length === 0 ? new Their.Date()
        : new Their.Date(isText(values[0]) ? Their.Date.parse(values[0]) : values[0]);
    },
  });
}
