// What the C++ side gives the runtime. Bytes cross as a string of the characters 0 to 255. An empty or missing zone,
// locale or encoding is the run's. A failure throws an Error.

type Optional = string | null | undefined;
/** A value on its way into a column. */
type Cell = number | string | null;

declare const host: {
  // realm.cpp
  evaluate(source: string, name: string, syntaxOnly: boolean): any;
  callPlain(handle: object, ...values: unknown[]): unknown;
  callCopied(handle: object, ...values: unknown[]): unknown;
  numbers: Float64Array;
  ends: Uint32Array;
  units: Uint16Array;

  // text_natives.cpp
  /** Sides: 1 left, 2 right, 3 both. */
  trim(text: string, sides: number): string;
  replace(text: string, pattern: string, replacement: string, all: boolean): string;
  /** The groups, if the whole text matches. */
  match(text: string, pattern: string): (string | null)[] | null;
  count(text: string, pattern: string): number;
  split(text: string, pattern: string, limit: number): string[];
  /** The symbols are decimal, grouping and currency. */
  formatNumber(number: number, mask: Optional, locale?: Optional, ...symbols: Optional[]): string;
  parseNumber(text: string, mask: Optional, locale?: Optional, ...symbols: Optional[]): number;
  doubleText(number: number): string;
  power(base: number, exponent: number): number;
  /** A method of BigDecimal. For `divide`, the scale -2^31 is the dividend's, and the rounding 7 demands exactness. */
  decimal(method: string, a: string, b: string, scale?: number, rounding?: number): string;
  digest(bytes: string, algorithm: string): string;
  /** Kettle's form of a password, and back. */
  obfuscate(password: string): string;
  reveal(text: string): string;
  encode(text: string, encoding: Optional): string;
  decode(bytes: string, encoding: Optional, strict?: boolean): string;

  // date_natives.cpp
  dateField(zone: string, time: number, field: number, firstWeekday?: number, minimalDays?: number): number;
  makeDate(zone: string, year: number, month: number, day: number, timeOfDay: number): number;
  addToDate(zone: string, time: number, amount: number, unit: number): number;
  firstWeekday(): number;
  /** The run's zone and the machine's. */
  zones(): [string, string];
  formatDate(zone: string, time: number, mask: string, locale?: string): string;
  parseDate(zone: string, text: string, mask: string, locale?: string, strict?: boolean): number;

  // system_natives.cpp
  /** The step or entry, and its flow. */
  names(): [string, string];
  variable(name: string): string | null;
  parameter(name: string): string;
  expand(text: string): string;
  /** In this flow and so many above it. Null unsets. */
  setVariable(name: string, value: string | null, levels: number): void;
  property(name: string): string | null;
  setProperty(name: string, value: string): void;
  /** The kind is 0 for nothing, 1 for a file and 2 for a folder. */
  fileFacts(name: string): [kind: number, size: number, modified: number, shortName: string, extension: string,
                            parent: string, path: string];
  readFile(name: string, encoding?: Optional): string;
  writeFile(name: string, bytes: string, appends: boolean): void;
  touch(name: string): void;
  remove(name: string): void;
  createFolder(name: string): void;
  copy(from: string, to: string): void;
  move(from: string, to: string): void;
  log(level: number, message: string): void;
  warn(message: string): void;
  sleep(milliseconds: number): void;
  execute(words: string): string;
  resolveHost(name: string, toName: boolean): string | null;
  randomBytes(count: number): string;

  // query_native.cpp
  /** The number of columns, the type of each, then the cells row by row. */
  query(connection: string, sql: string): any[];

  // exchange.cpp, in a step
  fields(ofOutput: boolean): any[];
  /** Returns the ASCII texts joined, and the others. */
  readColumn(column: number, kinds: Uint8Array, numbers: Float64Array): [string, string];
  /** All digits of a number, or a Timestamp's nanoseconds past the millisecond. Throws for a bad lazy value. */
  exactText(column: number, row: number): string;
  formatCell(ofOutput: boolean, column: number, cell: Cell): string;
  stageColumn(count: number, sources: Uint32Array, column: number, kinds: Uint8Array, numbers: Float64Array,
              text: string): void;
  /** Puts the staged columns, and the others from the input's rows `sources`. */
  emit(count: number, sources: Uint32Array): void;
  reject(row: number, message: string): void;

  // eval_entry.cpp, in a job entry
  rowFields(row: number): any[];
  rowCell(row: number, column: number, type: number): any;
  resultFiles(): string[];
  logText(): string;
  setExitStatus(status: number): void;
} & Record<'escapeXml' | 'escapeHtml' | 'unEscapeXml' | 'unEscapeHtml' | 'escapeSQL' | 'getDigitsOnly' | 'removeDigits' |
           'protectXMLCDATA' | 'initCap', (text: string) => string>;

// Newer than Debian's TypeScript.
interface Uint8Array {
  toBase64(options?: {alphabet?: string, omitPadding?: boolean}): string;
  toHex(): string;
}
interface Uint8ArrayConstructor {
  fromBase64(text: string): Uint8Array;
}
