// The row loop of the Modified JavaScript value step.

const statuses = {
  CONTINUE_TRANSFORMATION: 0, SKIP_TRANSFORMATION: 1, ABORT_TRANSFORMATION: -1, ERROR_TRANSFORMATION: -2,
};
const Role = {Row: 0, Start: 1, End: 2};

/** What `_step_` and `_entry_` share. */
class EntryFacade {
  getName() { return javaString(host.names()[0]); }
  getVariable(/** @type {any} */ name, fallback = null) {
    return javaString(findVariable(name)) || javaString(fallback);
  }
  setVariable(/** @type {any} */ name, /** @type {any} */ value) {
    ownVariables.set(String(name), value === null ? null : String(value));
  }
  environmentSubstitute(/** @type {any} */ text) { return text === null ? null : javaString(host.expand(text)); }
}
for (const [name, level] of Object.entries(Level)) {
  defineHidden(EntryFacade.prototype,
    {[`log${name}`]: (/** @type {any} */ message) => host.log(level, String(message))});
}

class StepFacade extends EntryFacade {
  /** @param {RowLoop} loop */
  constructor(loop) {
    super();
    this.loop = loop;
  }
  getStepname() { return this.getName(); }
  getCopy() { return this.loop.copy; }
  getInputRowMeta() { return this.loop.input; }
  getOutputRowMeta() { return this.loop.output; }
  getLinesRead() { return this.loop.read; }
  getLinesWritten() { return this.loop.written + this.loop.pending; }
  getLinesInput() { return 0; }
  getLinesOutput() { return 0; }
  getLinesRejected() { return this.loop.rejected; }
  getTrans() { return new JobFacade(); }
  getTransMeta() { return new JobFacade(); }
  putRow(/** @type {RowMeta} */ _fields, /** @type {any[]} */ row) { this.loop.putRow(row); }
}

/** `row` in compatibility mode. */
class ValueRow {
  /** @param {RowLoop} loop */
  constructor(loop) { this.loop = loop; }
  size() { return this.loop.input.size(); }
  getFieldNames() { return this.loop.input.getFieldNames(); }
  searchValueIndex(/** @type {any} */ name) { return this.loop.input.indexOfValue(name); }
  getValue(/** @type {number} */ index) { return this.loop.valueAt(this.loop.input.field(index).index); }
  searchValue(/** @type {any} */ name) {
    return this.searchValueIndex(name) < 0 ? null : this.getValue(this.searchValueIndex(name));
  }
}

/**
 * How generated code names a global variable.
 * @param {string} name
 */
function referenceTo(name) {
  if (reservedWord.test(name)) return spellingOf(name);
  const isPlain = identifier.test(name) && name !== 'arguments' &&
    succeeds(() => host.evaluate(`var ${name}`, '', true));
  return isPlain ? name : `$$scope[${JSON.stringify(name)}]`;
}

/**
 * Generated code names each variable outright, which lets the engine inline it.
 * @type {(body: string, parts: any[]) => any}
 */
function generate(body, parts) {
  const names = parts.map((_, index) => `$$${index}`);
  return host.evaluate(`(function ($$scope, ${names}) { return function ($$row) {${body}}; })`, 'generated',
    false)(scope, ...parts);
}

class RowLoop {
  /** @param {boolean} compatible @param {boolean} emptyIsNull @param {number} capacity @param {number} copy */
  constructor(compatible, emptyIsNull, capacity, copy) {
    this.compatible = compatible;
    this.emptyIsNull = emptyIsNull;
    this.copy = copy;
    this.input = new RowMeta(host.fields(false));
    this.output = new RowMeta(host.fields(true), true);
    this.inputs = this.input.fields.map(field => new InputColumn(field));
    this.outputs = this.output.fields.map(field => new OutputColumn(field, capacity));
    this.mentioned = this.inputs.filter(column => scriptFor(Role.Row).source.includes(column.field.name));
    /**
     * The variable for each field of the output that has one.
     * @type {Map<number, string>}
     */
    this.results = new Map();
    this.missing = new Set();
    /** The input row of each row that has not gone out yet. */
    this.sources = new Uint32Array(capacity);
    this.pending = 0;
    this.read = this.written = this.rejected = 0;
    this.rows = this.row = 0;
    this.isStarted = false;
    /**
     * Whether trans_Status existed after the first row; pinned by javascript-status-skip.
     * @type {boolean | null}
     */
    this.hasStatus = null;
    /** What the script has taken of this row as Values, with what each was. */
    this.lent = /** @type {{value: Value, original: any}[] | null} */ (null);
    /** This row as an array if the script has asked for it, and what its elements were. */
    this.rowArray = /** @type {any[] | null} */ (null);
    this.originals = /** @type {any[] | null} */ (null);
    /** @type {any} */
    this.rowVariable = undefined;
    /** @type {(row: number) => void} */
    this.bindFields = this.runScript = this.putResults = () => {};
  }

  /** @param {number} index */
  valueAt(index) {
    this.lent = this.lent || new Array(this.inputs.length);
    if (!this.lent[index]) {
      const {name, type, size, precision} = this.input.fields[index];
      const data = this.inputs[index].load(this.rows).dataAt(this.row);
      const original = data === '' && this.emptyIsNull ? null : data;
      const valueType = type === Type.Timestamp ? Type.Date : type;
      this.lent[index] = {value: new Value(name, valueType, original, size, precision), original};
    }
    return this.lent[index].value;
  }

  /** The row as an array, made only if the script asks. */
  elements() {
    if (!this.rowArray) {
      this.originals = this.inputs.map(column => column.load(this.rows).javaAt(this.row));
      this.rowArray = this.originals.slice();
    }
    return this.rowArray;
  }

  /**
   * The cells of the input's fields that the script has changed, by their index. Null if there is none.
   * @returns {Map<number, Cell> | null}
   */
  changes() {
    let cells = null;
    for (let index = 0; index < this.inputs.length; ++index) {
      const changed = this.compatible ? this.changedValue(index) : this.changedElement(index);
      if (changed !== undefined) cells = (cells || new Map()).set(index, this.outputs[index].cellOf(changed));
    }
    return cells;
  }

  /**
   * In compatibility mode the Value wins over a variable that replaces its field.
   * @param {number} index
   */
  changedValue(index) {
    const lent = this.lent && this.lent[index];
    return lent && (lent.value.data !== lent.original || this.results.has(index)) ? lent.value : undefined;
  }

  /** @param {number} index */
  changedElement(index) {
    const {rowArray, originals} = this;
    if (!rowArray || !originals || rowArray[index] === originals[index] || this.results.has(index)) return undefined;
    return rowArray[index] === undefined ? null : rowArray[index];
  }

  /** @param {any[]} row */
  putRow(row) {
    // What is still the input's own element need not cross again. A date may have been changed in place.
    const own = this.originals || [];
    const isOwn = (/** @type {number} */ index) => index < own.length && row[index] === own[index] &&
      !this.results.has(index) && !(row[index] instanceof JavaDate) && !isBytes(row[index]);
    const cells = this.outputs.map((column, index) => isOwn(index) ? undefined : column.cellOf(row[index]));
    cells.forEach((cell, index) => cell === undefined || this.outputs[index].put(this.pending, cell));
    this.endRow();
  }

  endRow() {
    this.sources[this.pending++] = this.row;
    if (this.pending === this.sources.length) this.flush();
  }

  flush() {
    if (this.pending === 0) return;
    for (const column of this.outputs) column.stage(this.pending, this.sources);
    host.emit(this.pending, this.sources);
    this.written += this.pending;
    this.pending = 0;
  }

  /** @returns {Helpers} */
  rowHelpers() {
    const step = scope._step_ = new StepFacade(this);
    return {
      getInputRowMeta: () => this.input,
      getOutputRowMeta: () => this.output,
      putRow: row => this.putRow(row),
      createRowCopy: size => {
        const copy = this.elements().slice();
        while (copy.length < Math.round(size)) copy.push(null);
        return copy;
      },
      getProcessCount: code =>
        ({r: step.getLinesRead(), w: step.getLinesWritten(),
          e: step.getLinesRejected()})[String(code).toLowerCase()] || 0,
    };
  }

  generateBinding() {
    const references = this.mentioned.map(column => referenceTo(column.field.name));
    host.evaluate(references.filter(name => identifier.test(name)).map(name => `var ${name};`).join(''), '', false);
    const needsWrapper = needOfWrappers();
    return generate(this.mentioned.map(({field}, at) => {
      if (this.compatible) return `${references[at]} = $$0.valueAt(${field.index});`;
      const column = `$$${at + 3}`;
      const [newNumber, newString] = needsWrapper(field.name) ? ['new $$1', 'new $$2'] : ['', ''];
      const usual = field.isNumeric() ? `${Kind.Number} ? ${newNumber}(${column}.numbers[$$row])`
        : field.type === Type.String ? `${Kind.Text} ? ${newString}(${column}.texts[$$row])` : `${Kind.Null} ? null`;
      return `${references[at]} = ${column}.kinds[$$row] === ${usual} : ${column}.variable($$row);`;
    }).join(''), [this, Their.Number, Their.String, ...this.mentioned]);
  }

  /**
   * What a listed variable gives while the script has not made it. Kettle puts meaningless text in a String.
   * @param {number} index
   */
  missingResult(index) {
    const message = `the script has set no variable ${quote(this.results.get(index))}`;
    if (this.output.fields[index].type !== Type.String) fail(message);
    if (!this.missing.has(index)) host.warn(`${message}, so its field is null`);
    this.missing.add(index);
    return null;
  }

  /** All cells are made before any is put, so that a row that fails leaves nothing behind. */
  generateResults() {
    const results = [...this.results];
    const make = results.map(([index, name], at) => {
      const variable = referenceTo(name);
      const exists = `typeof ${variable} !== 'undefined' || ${JSON.stringify(spellingOf(name))} in $$scope`;
      return `let $$cell${at} = ${exists} ? $$${2 * at + 1}(${variable}) : $$0.missingResult(${index});`;
    });
    const take = results.map(([index], at) =>
      `if ($$changes.has(${index})) { $$cell${at} = $$changes.get(${index}); $$changes.delete(${index}); }`);
    const put = results.map((_, at) => `$$${2 * at + 2}.put($$row, $$cell${at});`);
    const parts = results.flatMap(([index]) => [resultFor(this.output.fields[index]), this.outputs[index]]);
    return generate(`${make.join('')}
      const $$changes = ($$0.lent || $$0.rowArray) && $$0.changes();
      if ($$changes) {
        ${take.join('')}
        $$changes.forEach((cell, index) => $$0.outputs[index].put($$row, cell));
      }
      ${put.join('')}`, [this, ...parts]);
  }

  /** The start script runs at the first row, and sees it. */
  start() {
    this.isStarted = true;
    for (const {script} of tabs) if (!(script.name in scope)) scope[script.name] = script.source;
    Object.assign(scope, statuses, {rowMeta: this.input, _TransformationName_: host.names()[1]});
    const valueRow = new ValueRow(this);
    Object.defineProperty(scope, 'row', {
      get: () => this.rowVariable !== undefined ? this.rowVariable : this.compatible ? valueRow : this.elements(),
      set: value => { this.rowVariable = value; },
    });
    this.bindFields = this.generateBinding();
    this.putResults = this.generateResults();
    // A bad value in the first row is reported when the fields are bound again for the row's own script.
    succeeds(() => this.bindFields(this.row));
    Object.assign(scope, textHelpers, numberHelpers, dateHelpers, fileHelpers, systemHelpers, this.rowHelpers());
    scriptFor(Role.Start).run();
    this.runScript = scriptFor(Role.Row).compile();
  }

  /** Returns the row's status. */
  processRow() {
    const {bindFields, runScript, putResults} = this;
    this.lent = this.rowArray = this.originals = null;
    this.rowVariable = undefined;
    bindFields(this.row);
    runScript(0);
    if (this.hasStatus === null) this.hasStatus = 'trans_Status' in scope;
    const status = this.hasStatus ? scope.trans_Status | 0 : statuses.CONTINUE_TRANSFORMATION;
    if (status === statuses.CONTINUE_TRANSFORMATION) {
      putResults(this.pending);
      this.endRow();
    }
    return status;
  }

  /**
   * Works through the batch in hand. Returns false if the script aborts the run.
   * @param {number} rows
   * @param {number} before How many the step has read before them.
   */
  process(rows, before) {
    this.rows = rows;
    this.read = before;
    for (const column of this.inputs) column.isLoaded = false;
    for (const column of this.mentioned) column.load(rows);
    let status = statuses.CONTINUE_TRANSFORMATION;
    for (let row = 0; row < rows; ++row) {
      this.row = row;
      ++this.read;
      if (!this.isStarted) this.start();
      try {
        status = this.processRow();
      } catch (thrown) {
        this.flush();
        host.reject(row, describe(thrown));
        ++this.rejected;
      }
      if (status === statuses.ABORT_TRANSFORMATION || status === statuses.ERROR_TRANSFORMATION) break;
    }
    this.flush();
    if (status === statuses.ERROR_TRANSFORMATION) fail(`the script set ERROR_TRANSFORMATION at row ${this.read}`);
    return status !== statuses.ABORT_TRANSFORMATION;
  }

  finish() {
    if (this.isStarted) scriptFor(Role.End).run();
    this.flush();
  }
}
