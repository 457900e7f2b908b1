// The Java classes that encode, digest and sign.

/** @type {(bytes: any) => Uint8Array} */
const unsignedBytes = bytes => Uint8Array.from(bytesOf(charactersOf(bytes)));
/** @param {any} bytes */
const toHex = bytes => javaString(unsignedBytes(bytes).toHex());
/** @param {any} bytes */
const toBase64 = bytes => javaString(unsignedBytes(bytes).toBase64());
/** @param {any} bytes */
const toBase64Bytes = bytes => bytesOf(String(toBase64(bytes)));
/**
 * As lenient as Commons Codec: it takes both alphabets, and skips other characters.
 * @param {any} text
 */
function fromBase64(text) {
  const digits = (isText(text) ? String(text) : charactersOf(text)).split('=')[0]
    .replace(/-/g, '+').replace(/_/g, '/').replace(/[^\w+/]/g, '');
  return Int8Array.from(Uint8Array.fromBase64(digits.length % 4 === 1 ? digits.slice(0, -1) : digits));
}

/** @type {(data: any, algorithm: string) => Int8Array} */
const digestOf = (data, algorithm) =>
  bytesOf(host.digest(isText(data) ? host.encode(String(data), 'UTF-8') : charactersOf(data), algorithm));
/** @param {string} algorithm */
const hexDigest = algorithm => (/** @type {any} */ data) => toHex(digestOf(data, algorithm));

/** @param {any} algorithm */
function newMessageDigest(algorithm) {
  /** @type {number[]} */
  let pending = [];
  const update = (/** @type {Int8Array} */ bytes) => { pending = pending.concat([...bytes]); };
  const digest = (bytes = new Int8Array()) => {
    update(bytes);
    return digestOf(pending.splice(0), String(algorithm).toUpperCase());
  };
  return {update, digest, reset: () => { pending = []; }};
}

/** @type {(bytes: Int8Array, version: number) => JavaString | null} */
function uuidOf(bytes, version) {
  bytes[6] = bytes[6] & 15 | version << 4;
  bytes[8] = bytes[8] & 63 | 128;
  return javaString(unsignedBytes(bytes).toHex().replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'));
}

/**
 * javax.crypto.Mac for the algorithms HmacMD5, HmacSHA256 and their kin (RFC 2104).
 * @param {any} name
 */
function newMac(name) {
  const algorithm = String(name).toUpperCase().replace(/^HMAC/, '').replace(/^SHA(?=\d)/, 'SHA-');
  const digest = newMessageDigest(algorithm);
  const blockSize = /384|512/.test(algorithm) ? 128 : 64;
  const key = new Int8Array(blockSize);
  const start = () => digest.update(key.map(byte => byte ^ 0x36));
  return {
    init(/** @type {{bytes: Int8Array}} */ {bytes}) {
      key.fill(0).set(bytes.length > blockSize ? digestOf(bytes, algorithm) : bytes);
      digest.reset();
      start();
    },
    update: digest.update,
    doFinal(bytes = new Int8Array()) {
      const inner = digest.digest(bytes);
      start();
      return digestOf([...key.map(byte => byte ^ 0x5c), ...inner], algorithm);
    },
  };
}

/** @type {(text: any, encoding?: string) => JavaString | null} */
const urlEncode = (text, encoding) => javaString(host.encode(String(text), encoding)
  .replace(/[^-\w.* ]/g, byte => `%${toHex(bytesOf(byte))}`.toUpperCase()).replaceAll(' ', '+'));

/** @type {(text: any, encoding?: string) => JavaString | null} */
function urlDecode(text, encoding) {
  if (/%(?![\da-f]{2})/i.test(text)) fail(`${quote(text)} has a % without two hexadecimal digits`);
  const spaced = String(text).replaceAll('+', ' ');
  return javaString(spaced.replace(/(?:%..)+/g, run => host.decode(unescape(run), encoding)));
}

const obfuscated = 'Encrypted ';

/** @type {Record<string, any>} */
const codecClasses = {
  'java.net.URLDecoder': staticClass({decode: urlDecode}),
  'java.net.URLEncoder': staticClass({encode: urlEncode}),
  'java.security.MessageDigest': staticClass({getInstance: newMessageDigest}),
  'java.text.Normalizer': staticClass({
    normalize: (/** @type {any} */ text, /** @type {string} */ form) => javaString(String(text).normalize(form)),
    Form: membersFor(['NFC', 'NFD', 'NFKC', 'NFKD'], form => form),
  }),
  'java.util.Base64': staticClass({
    getEncoder: () => ({encode: toBase64Bytes, encodeToString: toBase64}), getDecoder: () => ({decode: fromBase64}),
  }),
  'java.util.UUID': staticClass({
    randomUUID: () => uuidOf(bytesOf(host.randomBytes(16)), 4),
    nameUUIDFromBytes: (/** @type {any} */ bytes) => uuidOf(digestOf(bytes, 'MD5'), 3),
  }),
  'javax.crypto.Mac': staticClass({getInstance: newMac}),
  'javax.crypto.spec.SecretKeySpec': javaClass((/** @type {Int8Array} */ bytes) => ({bytes})),
  'org.apache.commons.codec.binary.Hex': staticClass({
    encodeHexString: toHex, encode: (/** @type {any} */ bytes) => bytesOf(String(toHex(bytes))),
  }),
  'org.apache.commons.codec.binary.Base64': staticClass({
    encodeBase64String: toBase64, encodeToString: toBase64, encodeBase64: toBase64Bytes, encode: toBase64Bytes,
    decodeBase64: fromBase64, decode: fromBase64,
  }),
  'org.apache.commons.codec.binary.StringUtils': staticClass({
    getBytesUtf8: (/** @type {any} */ text) => bytesOf(host.encode(text, 'UTF-8')),
    newStringUtf8: (/** @type {any} */ bytes) => javaString(host.decode(charactersOf(bytes), 'UTF-8')),
  }),
  'org.apache.commons.codec.digest.DigestUtils': staticClass({
    md5Hex: hexDigest('MD5'), shaHex: hexDigest('SHA'), sha1Hex: hexDigest('SHA'), sha256Hex: hexDigest('SHA-256'),
    sha512Hex: hexDigest('SHA-512'),
  }),
  'org.pentaho.di.core.encryption.Encr': staticClass({
    encryptPassword: (/** @type {any} */ text) => javaString(host.obfuscate(text).replace(obfuscated, '')),
    encryptPasswordIfNotUsingVariables: (/** @type {any} */ text) =>
      javaString(/\$\{.*\}|%%.*%%/.test(text) ? text : host.obfuscate(text)),
    decryptPassword: (/** @type {any} */ digits) => javaString(host.reveal(obfuscated + (digits || ''))),
    decryptPasswordOptionallyEncrypted: (/** @type {any} */ text) => javaString(text && host.reveal(text)),
  }),
};
