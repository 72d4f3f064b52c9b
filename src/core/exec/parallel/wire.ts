import type { FunctionRef } from '../../functions/registry.js';
import type { TextVector } from '../../vector/vector.js';

/** Parts of a message that hold rows, not descs. They are not looked into, however many values they have. */
const OPAQUE_KEYS = new Set(['value', 'values', 'type']);

/** A copy of plain data in which `replace` has had its say on each property. */
function rewrite(data: unknown, replace: (key: string, value: unknown) => unknown): unknown {
  if (Array.isArray(data)) return data.map((item) => rewrite(item, replace));
  if (typeof data !== 'object' || data === null || ArrayBuffer.isView(data)) return data;
  const copy: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(data)) {
    copy[key] = OPAQUE_KEYS.has(key) ? value : (replace(key, value) ?? rewrite(value, replace));
  }
  return copy;
}

/** Whether a worker can run the replica, which it can if it may run each call. Its dictionaries are added to the set. */
export function isPortable(
  replica: unknown,
  dictionaries: Set<TextVector>,
  mayRun: (fn: FunctionRef) => boolean,
): boolean {
  let portable = true;
  rewrite(replica, (key, value) => {
    if (key === 'entries') dictionaries.add(value as TextVector);
    else if (key === 'fn') portable &&= mayRun(value as FunctionRef);
    else return undefined;
    return value;
  });
  return portable;
}

/** The reply with each of the job's dictionaries replaced by its position, so that it is not copied back. */
export function withoutDictionaries<Reply>(reply: Reply, dictionaries: readonly TextVector[]): Reply {
  return rewrite(reply, (key, value) => {
    if (key !== 'entries') return undefined;
    const position = dictionaries.indexOf(value as TextVector);
    return position < 0 ? value : position;
  }) as Reply;
}

export function withDictionaries<Reply>(reply: Reply, dictionaries: readonly TextVector[]): Reply {
  return rewrite(reply, (key, value) => {
    if (key !== 'entries') return undefined;
    return typeof value === 'number' ? dictionaries[value] : value;
  }) as Reply;
}
