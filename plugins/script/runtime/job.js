// What the script of a JavaScript job entry sees.

/** `parent_job`, and the transformation in a step. */
class JobFacade extends EntryFacade {
  getName() { return javaString(host.names()[1]); }
  getJobname() { return this.getName(); }
  getJobMeta() { return this; }
  getLogChannel() { return this; }
  getParameterValue(/** @type {any} */ name) { return javaString(host.parameter(name)); }
  setVariable(/** @type {any} */ name, /** @type {any} */ value) {
    host.setVariable(String(name), value === null ? null : String(value), 0);
  }
}

class ResultRow {
  /** @param {number} index */
  constructor(index) { this.index = index; }
  getRowMeta() { return new RowMeta(host.rowFields(this.index)); }
  size() { return this.getRowMeta().size(); }
  getValueMeta(/** @type {number} */ index) { return this.getRowMeta().getValueMeta(index); }

  /** @param {any} key @param {number} type @param {any} fallback @param {(cell: any) => any} wrap */
  cell(key, type, fallback, wrap = value => value) {
    const cell = host.rowCell(this.index, this.getRowMeta().field(key).index, type);
    return cell !== null ? wrap(cell) : fallback;
  }
  getString(/** @type {any} */ key, fallback = null) { return javaString(this.cell(key, Type.String, fallback)); }
  getInteger(/** @type {any} */ key, fallback = null) { return this.cell(key, Type.Integer, fallback, exactNumber); }
  getNumber(/** @type {any} */ key, fallback = null) { return this.cell(key, Type.Number, fallback); }
  getBigNumber(/** @type {any} */ key, fallback = null) { return this.cell(key, Type.BigNumber, fallback, newDecimal); }
  getBoolean(/** @type {any} */ key, fallback = null) { return this.cell(key, Type.Boolean, fallback); }
  getDate(/** @type {any} */ key, fallback = null) {
    return this.cell(key, Type.Date, fallback, time => new JavaDate(time));
  }
}

/** The counts of a result, in the order in which eval_entry.cpp passes them: a variable's name and a getter's. */
const resultCounts = [['errors', 'NrErrors'], ['exit_status', 'ExitStatus'], ['nr', 'EntryNr'],
  ['files_retrieved', 'NrFilesRetrieved'], ['lines_input', 'NrLinesInput'], ['lines_output', 'NrLinesOutput'],
  ['lines_read', 'NrLinesRead'], ['lines_written', 'NrLinesWritten'], ['lines_updated', 'NrLinesUpdated'],
  ['lines_rejected', 'NrLinesRejected'], ['lines_deleted', 'NrLinesDeleted']];

/** `previous_result`. */
class ResultFacade {
  /** @param {boolean} success @param {ResultRow[]} rows @param {number[]} counts */
  constructor(success, rows, counts) {
    this.success = success;
    this.rows = new JavaList(rows);
    this.counts = counts;
  }
  getResult() { return this.success; }
  getRows() { return this.rows; }
  getLogText() { return javaString(host.logText()); }
  getResultFilesList() { return new JavaList(host.resultFiles().map(path => ({getFile: () => new JavaFile(path)}))); }
  getResultFiles() { return this.getResultFilesList(); }
  setExitStatus(/** @type {number} */ status) { host.setExitStatus(this.counts[1] = +status); }
  /** The entry's outcome overwrites both, as in Kettle. */
  setResult(/** @type {boolean} */ success) { this.success = success; }
  setNrErrors(/** @type {number} */ count) { this.counts[0] = +count; }
}
defineHidden(ResultFacade.prototype, membersFor(resultCounts.map(([, name]) => `get${name}`), (_, index) =>
  /** @this {ResultFacade} */
  function () { return this.counts[index]; }));

/** @param {boolean} success @param {number} rowCount @param {number[]} counts */
function evaluateEntry(success, rowCount, counts) {
  const rows = Array.from({length: rowCount}, (_, index) => new ResultRow(index));
  Object.assign(scope, membersFor(resultCounts.map(([name]) => name), (_, index) => counts[index]), {
    rows, is_windows: false, parent_job: new JobFacade(), _entry_: new EntryFacade(),
    previous_result: new ResultFacade(success, rows, counts),
  });
  return scriptFor(Role.Row).run();
}
