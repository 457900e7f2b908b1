// Fields, and the columns that cross between the engine and a script. The other side is exchange.cpp.

const Kind = {Untouched: 0, Null: 1, Number: 2, Text: 3, Inexact: 4, Bad: 5, WideText: 6, Repeated: 7};

class ValueMeta {
  /** @param {any[]} facts @param {number} index @param {boolean} ofOutput */
  constructor([name, type, size, precision, mask], index, ofOutput) {
    /** @type {string} */
    this.name = name;
    /** @type {number} */
    this.type = type;
    this.size = size;
    this.precision = precision;
    this.mask = mask;
    this.index = index;
    this.ofOutput = ofOutput;
  }
  toString() { return `${this.name} ${typeNames[this.type]}`; }
  getName() { return javaString(this.name); }
  getType() { return this.type; }
  getTypeDesc() { return javaString(typeNames[this.type]); }
  getLength() { return this.size; }
  getPrecision() { return Value.prototype.getPrecision.call(this); }
  getConversionMask() { return javaString(this.mask || null); }
  isNumeric() { return Value.prototype.isNumeric.call(this); }
  isNull(/** @type {any} */ data) { return data == null || (isText(data) && data == ''); }
  getString(/** @type {any} */ data) {
    return data == null ? null : javaString(host.formatCell(this.ofOutput, this.index, cellFor(this)(data)));
  }
}
defineTypeTests(ValueMeta.prototype);

const typedGetters = ['getNumber', 'getInteger', 'getBigNumber', 'getDate', 'getBoolean'];
defineHidden(ValueMeta.prototype, membersFor(typedGetters, getter => (/** @type {any} */ data) =>
  data == null ? null : /** @type {any} */ (toValue(data))[getter]()));

class RowMeta {
  /** @param {any[]} facts Five for each field. */
  constructor(facts, ofOutput = false) {
    this.fields = Array.from({length: facts.length / 5},
      (_, index) => new ValueMeta(facts.slice(5 * index, 5 * index + 5), index, ofOutput));
    this.indexOfName = remembering((/** @type {string} */ name) =>
      this.fields.findIndex(field => field.name.toLowerCase() === name.toLowerCase()));
  }
  toString() { return this.fields.map(field => `[${field}]`).join(', '); }
  size() { return this.fields.length; }
  getValueMeta(/** @type {number} */ index) { return this.fields[+index] || null; }
  getValueMetaList() { return new JavaList(this.fields); }
  getFieldNames() { return this.fields.map(field => field.getName()); }
  indexOfValue(/** @type {any} */ name) { return this.indexOfName(String(name)); }
  searchValueMeta(/** @type {any} */ name) { return this.getValueMeta(this.indexOfValue(name)); }
  /** @param {any} key A name or an index. */
  field(key) {
    const found = isText(key) ? this.searchValueMeta(key) : this.getValueMeta(key);
    return found || fail(`there is no field ${quote(key)}`);
  }
  isNull(/** @type {any[]} */ row, /** @type {number} */ index) { return this.field(index).isNull(row[index]); }
  getString(/** @type {any[]} */ row, /** @type {any} */ key, fallback = null) {
    const field = this.field(key);
    return field.getString(row[field.index]) || javaString(fallback);
  }
}
defineHidden(RowMeta.prototype, membersFor(typedGetters, getter =>
  /** @this {RowMeta} @param {any[]} row @param {any} key */
  function (row, key, fallback = null) {
    const field = /** @type {any} */ (this.field(key));
    return row[field.index] == null ? fallback : field[getter](row[field.index]);
  }));

/** A field of the batch in hand. It crosses when a script first needs it. */
class InputColumn {
  /** @param {ValueMeta} field */
  constructor(field) {
    this.field = field;
    this.holdsTexts = [Type.String, Type.Binary, Type.InternetAddress].includes(field.type);
    this.kinds = new Uint8Array(0);
    this.numbers = new Float64Array(0);
    this.texts = [''];
    this.isLoaded = false;
  }

  /** @param {number} rows */
  load(rows) {
    if (this.isLoaded) return this;
    if (this.kinds.length < rows) [this.kinds, this.numbers] = [new Uint8Array(rows), new Float64Array(rows)];
    const [ascii, wide] = host.readColumn(this.field.index, this.kinds, this.numbers);
    if (this.holdsTexts) this.cutTexts(rows, ascii, wide);
    this.isLoaded = true;
    return this;
  }

  /**
   * Fills `texts`, and leaves each of them the kind Text.
   * @type {(rows: number, ascii: string, wide: string) => void}
   */
  cutTexts(rows, ascii, wide) {
    const {kinds, numbers} = this;
    const texts = this.texts = new Array(rows);
    for (let row = 0, asciiEnd = 0, wideEnd = 0; row < rows; ++row) {
      const kind = kinds[row];
      if (kind === Kind.Repeated) texts[row] = texts[numbers[row] | 0];
      else if (kind === Kind.Text) texts[row] = ascii.substring(asciiEnd, asciiEnd = numbers[row] | 0);
      else if (kind === Kind.WideText) texts[row] = wide.substring(wideEnd, wideEnd = numbers[row] | 0);
      else continue;
      kinds[row] = Kind.Text;
    }
  }

  /**
   * In the form of `Value.data`, which loses nothing.
   * @param {number} row
   */
  dataAt(row) {
    const {type, index} = this.field;
    const kind = this.kinds[row];
    if (kind === Kind.Null) return null;
    if (kind === Kind.Text) return type === Type.Binary ? bytesOf(this.texts[row]) : this.texts[row];
    if (kind !== Kind.Number || type === Type.BigNumber) return new JavaNumber(type, host.exactText(index, row));
    if (type === Type.Date) return new JavaDate(this.numbers[row]);
    if (type === Type.Timestamp) return new JavaDate(this.numbers[row], Number(host.exactText(index, row)));
    return type === Type.Boolean ? this.numbers[row] !== 0 : this.numbers[row];
  }

  /**
   * As an element of `row`.
   * @param {number} row
   */
  javaAt(row) {
    const data = this.dataAt(row);
    if (typeof data === 'number') return new JavaNumber(this.field.type, data);
    return typeof data === 'string' ? new JavaString(data) : data;
  }

  /**
   * A wrapper object; pinned by javascript-fields-are-wrapper-objects.
   * @param {number} row
   */
  variable(row) {
    const data = this.dataAt(row);
    if (typeof data === 'boolean') return new Their.Boolean(data);
    if (typeof data === 'string') return new Their.String(data);
    if (!(data instanceof JavaNumber)) return data;
    // Its name may be in the script by chance, so only a use of the value fails.
    const use = () => failInexact(`${data.digits} in the field ${quote(this.field.name)}`);
    return new Proxy({}, {get: use, getPrototypeOf: use});
  }
}

/** @param {any} value */
const isNumber = value => typeof value === 'number' || value instanceof Their.Number;

/**
 * Kettle's conversions of a script's value, which is not null or a Value, by type. They return undefined to refuse.
 * @type {Record<number, (value: any) => Cell | undefined>}
 */
const cellMakers = {
  [Type.Number]: value => isNumber(value) || value instanceof JavaNumber ? +value
    : value instanceof JavaString ? parseDouble(value) : undefined,
  [Type.Integer]: value => isNumber(value) ? +value : integerDigits(value instanceof JavaString ? value.trim() : value),
  [Type.Boolean]: value => typeOf(value) === Type.Boolean ? +value : undefined,
  [Type.Date]: value => isDate(value) ? timeOf(value)
    : value instanceof JavaString ? host.parseDate('', value.text, valueDateMask) : Math.round(parseDouble(value)),
  [Type.Timestamp]: value => isDate(value) ? `${timeOf(value)} ${value.nanos || 0}` : undefined,
  [Type.Binary]: charactersOf,
  [Type.BigNumber]: value =>
    isNumber(value) ? (Number.isFinite(+value) ? +value : undefined) : newDecimal(value).digits,
};

/**
 * The function that makes the field's cells.
 * @param {ValueMeta} field
 * @returns {(value: any) => Cell}
 */
function cellFor({name, type}) {
  const make = cellMakers[type] || String;
  return value => {
    if (value instanceof Value) value = value.as(type);
    if (value == null) return null;
    try {
      const cell = make(value);
      return cell !== undefined ? cell : fail(`${quote(value)} is a ${typeNames[typeOf(value)]}`);
    } catch (error) {
      return fail(`the field ${quote(name)} needs a ${typeNames[type]}: ${describe(error)}`);
    }
  };
}

/**
 * Like `cellFor`, for a variable that the step lists.
 * @param {ValueMeta} field
 * @returns {(value: any) => Cell}
 */
function resultFor(field) {
  const general = cellFor(field);
  if (field.type === Type.String) return value => typeof value === 'string' || value === null ? value : String(value);
  if (field.type !== Type.Number && field.type !== Type.Integer) {
    return value => general(value instanceof Value && field.type === Type.Boolean ? value.getBoolean() : value);
  }
  const getter = field.type === Type.Number ? 'getNumber' : 'getInteger';
  return value => typeof value === 'number' ? value : value instanceof Value ? value[getter]() : general(value);
}

/** A field of the rows going out. */
class OutputColumn {
  /** @param {ValueMeta} field @param {number} capacity */
  constructor(field, capacity) {
    this.field = field;
    this.cellOf = cellFor(field);
    this.kinds = new Uint8Array(capacity);
    this.numbers = new Float64Array(capacity);
    this.text = '';
    this.isTouched = false;
  }

  /**
   * Once for a row, in rising order.
   * @param {number} row
   * @param {Cell} cell
   */
  put(row, cell) {
    this.isTouched = true;
    if (typeof cell === 'string') {
      this.kinds[row] = Kind.Text;
      this.text += cell;
      this.numbers[row] = this.text.length;
    } else if (cell === null) {
      this.kinds[row] = Kind.Null;
    } else {
      this.kinds[row] = Kind.Number;
      this.numbers[row] = cell;
    }
  }

  /** @param {number} count @param {Uint32Array} sources */
  stage(count, sources) {
    if (!this.isTouched) return;
    host.stageColumn(count, sources, this.field.index, this.kinds, this.numbers, this.text);
    this.kinds.fill(Kind.Untouched, 0, count);
    this.text = '';
    this.isTouched = false;
  }
}
