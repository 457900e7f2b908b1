// A faster `split`. The engine's interns every part, which costs more than the cutting when no two rows are alike.

/** It is compiled again in the scripts' scope, so that its arrays are theirs; it may use nothing from the runtime. */
function replaceSplit() {
  'use strict';
  const standardSplit = String.prototype.split;
  const {indexOf, substring} = String.prototype;
  /** @this {string} @param {any} separator @param {number} [limit] */
  String.prototype.split = function split(separator, limit) {
    if (typeof separator !== 'string' || separator === '' || limit !== undefined || this == null) {
      return standardSplit.call(this, separator, limit);
    }
    const text = `${this}`;
    const parts = [];
    let start = 0;
    for (let end; (end = indexOf.call(text, separator, start)) >= 0; start = end + separator.length) {
      parts.push(substring.call(text, start, end));
    }
    parts.push(substring.call(text, start));
    return parts;
  };
}
