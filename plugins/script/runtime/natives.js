// Calls of native functions. The other side is Mailbox in realm.h.

const mailbox = {numbers: host.numbers, ends: host.ends, units: host.units};

/**
 * Copies an argument into the mailbox, if it is a primitive that fits. The slots are filled in order.
 * @type {(slot: number, value: any) => boolean}
 */
function post(slot, value) {
  const {numbers, ends, units} = mailbox;
  let end = ends[slot];
  if (typeof value === 'string') {
    if (value.length > units.length - end) return false;
    for (let at = 0; at < value.length; ++at) units[end++] = value.charCodeAt(at);
  } else if (typeof value === 'number') {
    numbers[slot] = value;
  } else if (value == null || typeof value === 'boolean') {
    numbers[slot] = value === undefined ? NaN : value ? 1 : 0;
  } else {
    return false;
  }
  ends[slot + 1] = end;
  return true;
}

/**
 * The member of `host` that calls a native function.
 * @type {(handle: object) => (...values: any[]) => any}
 */
const nativeFor = handle => (a, b, c, d, e, f) =>
  post(0, a) && post(1, b) && post(2, c) && post(3, d) && post(4, e) && post(5, f)
    ? host.callCopied(handle, a, b, c, d, e, f) : host.callPlain(handle, a, b, c, d, e, f);
