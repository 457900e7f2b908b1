// The JSON API, and who is logged in to it.

/** @typedef {Record<string, string>} Row A row of a list, by the repository's column names. */
/** @typedef {Record<string, string | number | boolean>} Fields */

export const session = {user: '', role: '', csrf_token: '', server: '', now: ''};

export const isOperator = () => session.role === 'operator';

/** In the server's zone. */
export const today = () => session.now.slice(0, 10);

/** @param {Fields} fields */
export const query = fields => new URLSearchParams(Object.entries(fields).map(([name, value]) => [name, `${value}`]));

/**
 * Throws the server's own words for a refusal. The window gets the event "loggedout" if the session has ended.
 * @param {string} address
 * @param {RequestInit} [options]
 */
export async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error('The server does not answer');
  });
  if (response.status === 401 && session.user) dispatchEvent(new Event('loggedout'));
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

/** @param {string} path @param {Fields} fields @returns {Promise<any>} */
export const get = async (path, fields = {}) => (await request(`api/${path}?${query(fields)}`)).json();

/** @type {(path: string, fields?: Fields) => Promise<Row[]>} */
export const list = get;

/** @param {string} path @param {Fields} fields @returns {Promise<any>} */
export async function post(path, fields = {}) {
  const headers = {'Content-Type': 'application/json', 'X-CSRF-Token': session.csrf_token};
  return (await request(`api/${path}`, {method: 'POST', headers, body: JSON.stringify(fields)})).json();
}
