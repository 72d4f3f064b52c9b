import { isIPv4 } from 'node:net';
import { SkepError } from '../../core/common/errors.js';

/** What a connection string says. */
export interface Address {
  /** `host:port`, which is all of the string that a message may show. */
  readonly target: string;
  readonly isLoopback: boolean;
  readonly useTls: boolean;
  readonly token: string | undefined;
  readonly userId: string;
  readonly headers: ReadonlyMap<string, string>;
}

const DEFAULT_PORT = '15002';
const FORM = /^sc:\/\/([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?(?:\/?|\/;(.*))$/i;

/** The string may hold a token, so no error quotes it. */
function invalid(problem: string): SkepError {
  const example = 'sc://host:15002/;use_ssl=true;token=…';
  return new SkepError('ARGUMENT', `The Spark connection string ${problem}. It should look like ${example}`);
}

function parseParameter(text: string): [name: string, value: string] {
  const [, name, encoded] = /^([\w.-]+)=(.+)$/.exec(text) ?? [];
  const value = encoded?.replace(/%([\da-f]{2})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
  if (!name || !/^[ -~]+$/.test(value)) throw invalid('has a parameter that is not name=value in ASCII');
  return [name.toLowerCase(), value];
}

/** Reads `sc://host[:port][/;name=value;…]`. As in Spark's own clients, unknown parameters become headers. */
export function parseAddress(text: string): Address {
  const [, host, port = DEFAULT_PORT, rest = ''] = FORM.exec(text) ?? [];
  if (!host || Number(port) > 65_535) throw invalid('is not valid');
  const parameters = new Map(rest.split(';').filter(Boolean).map(parseParameter));
  const { use_ssl: ssl = 'false', token, user_id: userId = 'skep', ...headers } = Object.fromEntries(parameters);
  if (!/^(true|false)$/i.test(ssl)) throw invalid('has a use_ssl that is neither true nor false');
  if (parameters.has('session_id')) throw invalid('cannot have a session_id, as Skep needs a session of its own');
  const isLoopback = host === 'localhost' || host === '[::1]' || (isIPv4(host) && host.startsWith('127.'));
  return {
    target: `${host}:${port}`,
    isLoopback,
    // A token never leaves the machine in the clear.
    useTls: ssl.toLowerCase() === 'true' || (token !== undefined && !isLoopback),
    token,
    userId,
    headers: new Map(Object.entries(token ? { ...headers, authorization: `Bearer ${token}` } : headers)),
  };
}
