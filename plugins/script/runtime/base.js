// What the other files share. They are joined into one function, and scripts see only what is put in `scope`.

/**
 * The scripts' global object.
 * @type {any}
 */
const scope = host.evaluate('globalThis', '', false);
/**
 * The scripts' own classes, which are not this runtime's. They are taken now, as a field may be called Date.
 * @type {Pick<typeof globalThis, 'Boolean' | 'Date' | 'Error' | 'Number' | 'String'>}
 */
const Their = {
  Boolean: scope.Boolean, Date: scope.Date, Error: scope.Error, Number: scope.Number, String: scope.String,
};

/** Kettle's type numbers. */
const Type = {None: 0, Number: 1, String: 2, Date: 3, Boolean: 4, Integer: 5, BigNumber: 6, Binary: 8, Timestamp: 9,
  InternetAddress: 10};
const typeNames = ['None', 'Number', 'String', 'Date', 'Boolean', 'Integer', 'BigNumber', 'Serializable', 'Binary',
  'Timestamp', 'Internet Address'];

const Level = {Error: 1, Minimal: 2, Basic: 3, Detailed: 4, Debug: 5, Rowlevel: 6};

/** @type {(message: string) => never} */
const fail = message => { throw new Their.Error(message); };

/**
 * A user's value for a message.
 * @param {any} value
 */
function quote(value) {
  const text = String(value).replace(/[\r\n]/g, ' ');
  return `'${text.length > 80 ? `${text.slice(0, 80)}...` : text}'`;
}

/**
 * Adds members that `for ... in` does not show.
 * @type {(target: object, members: object) => void}
 */
function defineHidden(target, members) {
  for (const [name, value] of Object.entries(members)) {
    Object.defineProperty(target, name, {value, writable: true, configurable: true});
  }
}

/** @type {<T>(keys: string[], make: (key: any, index: number) => T) => Record<string, T>} */
const membersFor = (keys, make) => Object.fromEntries(keys.map((key, index) => [key, make(key, index)]));

/** @type {(characters: string) => Int8Array} */
const bytesOf = characters => Int8Array.from(characters, character => character.charCodeAt(0));

/**
 * The counterpart of `bytesOf`.
 * @param {any} bytes
 */
function charactersOf(bytes) {
  if (!isBytes(bytes)) fail(`${quote(bytes)} is not an array of bytes`);
  let characters = '';
  for (const byte of bytes) characters += String.fromCharCode(byte & 255);
  return characters;
}

/** @param {any} value */
function isBytes(value) { return ArrayBuffer.isView(value) || Array.isArray(value); }

/**
 * Remembers the results of a function, up to a limit.
 * @type {<K, V>(compute: (key: K) => V) => (key: K) => V}
 */
const remembering = compute => {
  const known = new Map();
  return key => {
    let value = known.get(key);
    if (value === undefined) {
      if (known.size === 256) known.clear();
      known.set(key, value = compute(key));
    }
    return value;
  };
};
