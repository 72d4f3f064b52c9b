// Tokens become vectors a column at a time, and a nested column a level at a time: its children's tokens are gathered,
// and read as a column of their own.
import { cached } from '../../../core/common/collections.js';
import type { MapType, SqlType } from '../../../core/types/sql-type.js';
import { valueKey } from '../../../core/types/value.js';
import { gather } from '../../../core/vector/gather.js';
import { Hasher } from '../../../core/vector/hash.js';
import { allRows } from '../../../core/vector/selection.js';
import {
  elementTypeOf,
  type FlatVector,
  fieldTypesOf,
  laneFor,
  listVector,
  type Nulls,
  numericVector,
  offsetListVector,
  structVector,
  textVector,
  valueAt,
} from '../../../core/vector/vector.js';
import { VectorWriter } from '../../../core/vector/writer.js';
import { ARRAY, NULL, OBJECT, TOKEN_SLOTS } from '../../functions/json/tape.js';
import { ABSENT, type Conversion, SchemaMismatch } from './conversion.js';
import { Keys } from './keys.js';
import { readNumbers } from './numbers.js';
import { readTexts } from './texts.js';
import { declaredParser, type ValueParser } from './value-parser.js';

/** Arrays that all the vectors without a value share. */
interface Blank {
  readonly nulls: Uint8Array;
  readonly zeros: Int32Array;
  readonly doubles: Float64Array;
}

function newBlank({ memory }: Conversion, size: number): Blank {
  const doubles = memory.allocate(Float64Array, size);
  return { nulls: memory.allocate(Uint8Array, size).fill(1), zeros: new Int32Array(doubles.buffer, 0, size), doubles };
}

function nullVector(type: SqlType, blank: Blank): FlatVector {
  const { nulls, zeros, doubles } = blank;
  const lane = laneFor(type, 0);
  if (lane === 'text') return textVector(type, nulls, zeros, zeros, nulls);
  if (lane === 'list') return listVector(type, zeros, zeros, nullVector(elementTypeOf(type), blank), nulls);
  if (lane === 'struct')
    return structVector(
      type,
      fieldTypesOf(type).map((field) => nullVector(field, blank)),
      nulls,
    );
  return numericVector(type, lane === 'byte' ? nulls : lane === 'int32' ? zeros : doubles, nulls, 0);
}

const dictionaries = new WeakMap<readonly string[], Keys>();

/** For each field that is wanted and that some object has, the token of its value in each. */
export function findFields(
  conversion: Conversion,
  objects: Int32Array,
  { keys, children, accepts }: ValueParser,
): (Int32Array | undefined)[] {
  const { tape, memory } = conversion;
  const dictionary = cached(dictionaries, keys, () => new Keys(keys));
  const fields = children.map((): Int32Array | undefined => undefined);
  for (let row = 0; row < objects.length; row++) {
    if (conversion.kindOf(objects[row]) !== OBJECT) continue;
    const end = tape.next(objects[row]);
    let field = -1;
    for (let key = objects[row] + TOKEN_SLOTS; key < end; key = tape.next(key + TOKEN_SLOTS)) {
      field = dictionary.find(tape, key, field + 1);
      if (field < 0 && accepts !== undefined) throw new SchemaMismatch();
      if (field < 0 || children[field].isSkipped) continue;
      fields[field] ??= memory.allocate(Int32Array, objects.length).fill(ABSENT);
      const values = fields[field] as Int32Array;
      if (values[row] !== ABSENT) conversion.repeatedKey(key + TOKEN_SLOTS);
      values[row] = key + TOKEN_SLOTS;
    }
  }
  return fields;
}

/** The tokens of the arrays' elements or the objects' values, and where those of each row begin. */
function findMembers(conversion: Conversion, tokens: Int32Array, kind: number) {
  const { tape, memory } = conversion;
  const keySlots = kind === OBJECT ? TOKEN_SLOTS : 0;
  const offsets = memory.allocate(Int32Array, tokens.length + 1);
  let members = memory.allocate(Int32Array, tokens.length);
  let count = 0;
  for (let row = 0; row < tokens.length; row++) {
    const end = conversion.kindOf(tokens[row]) === kind ? tape.next(tokens[row]) : 0;
    for (let at = tokens[row] + TOKEN_SLOTS + keySlots; at < end; at = tape.next(at) + keySlots) {
      if (count === members.length) members = memory.grow(members, count + 1);
      members[count++] = at;
    }
    offsets[row + 1] = count;
  }
  return { offsets, members: members.subarray(0, count) };
}

function readStructs(conversion: Conversion, tokens: Int32Array, parser: ValueParser, nulls: Nulls): FlatVector {
  let blank: Blank | undefined;
  const fields = findFields(conversion, tokens, parser).map((values, field) => {
    if (values) return readColumn(conversion, values, parser.children[field]);
    blank ??= newBlank(conversion, tokens.length);
    return nullVector(parser.children[field].type, blank);
  });
  return structVector(parser.type, fields, nulls);
}

function readLists(conversion: Conversion, tokens: Int32Array, parser: ValueParser, nulls: Nulls): FlatVector {
  const { offsets, members } = findMembers(conversion, tokens, ARRAY);
  return offsetListVector(parser.type, offsets, readColumn(conversion, members, parser.children[0]), nulls);
}

/** The entries to keep, with `offsets` changed to match. A repeated key has its first place and its last value. */
function distinctEntries(
  conversion: Conversion,
  keys: FlatVector,
  values: Int32Array,
  offsets: Int32Array,
): Int32Array {
  const { memory } = conversion;
  const hashes = new Hasher(memory).hash([keys], allRows(values.length), memory.allocate(Int32Array, values.length));
  const kept = memory.allocate(Int32Array, values.length);
  // An open-addressed table of places in `kept`, plus one. Those of earlier rows count as empty.
  const mask = 2 ** Math.ceil(Math.log2(2 * values.length + 1)) - 1;
  const places = memory.allocate(Int32Array, mask + 1);
  const isSame = (left: number, right: number): boolean =>
    hashes[left] === hashes[right] && valueKey(valueAt(keys, left)) === valueKey(valueAt(keys, right));
  for (let row = 0, entry = 0, count = 0; row + 1 < offsets.length; row++) {
    for (; entry < offsets[row + 1]; entry++) {
      let slot = hashes[entry] & mask;
      while (places[slot] > offsets[row] && !isSame(kept[places[slot] - 1], entry)) slot = (slot + 1) & mask;
      if (places[slot] > offsets[row]) {
        conversion.repeatedKey(values[entry]);
        kept[places[slot] - 1] = entry;
      } else {
        kept[count] = entry;
        places[slot] = ++count;
      }
    }
    offsets[row + 1] = count;
  }
  return kept.subarray(0, offsets[offsets.length - 1]);
}

function readMaps(conversion: Conversion, tokens: Int32Array, parser: ValueParser, nulls: Nulls): FlatVector {
  const type = parser.type as MapType;
  const { offsets, members } = findMembers(conversion, tokens, OBJECT);
  const keys = readColumn(
    conversion,
    members.map((value) => value - TOKEN_SLOTS),
    declaredParser(type.key),
  );
  const values = readColumn(conversion, members, parser.children[0]);
  const entries = structVector(elementTypeOf(type), [keys, values], null);
  const kept = distinctEntries(conversion, keys, members, offsets);
  const distinct = kept.length < members.length ? gather(entries, kept, allRows(kept.length)) : entries;
  return offsetListVector(type, offsets, distinct, nulls);
}

/** Rows that are neither NULL nor of the `kind` that `read` takes are cast from their text, if their type was declared. */
function readKind(
  conversion: Conversion,
  tokens: Int32Array,
  parser: ValueParser,
  kind: number,
  read: typeof readLists,
): FlatVector {
  const size = tokens.length;
  const isOther = (row: number): boolean =>
    conversion.kindOf(tokens[row]) !== kind && conversion.kindOf(tokens[row]) !== NULL;
  let nulls: Nulls = null;
  let hasOthers = false;
  for (let row = 0; row < size; row++) {
    if (conversion.kindOf(tokens[row]) === NULL) nulls = conversion.withNull(nulls, row, size);
    else hasOthers ||= isOther(row);
  }
  const vector = read(conversion, tokens, parser, nulls);
  if (!hasOthers) return vector;
  const writer = new VectorWriter(parser.type, conversion.memory);
  writer.start(size);
  writer.copy(
    vector,
    allRows(size).filter((row) => !isOther(row)),
  );
  for (const row of allRows(size).filter(isOther)) writer.set(row, conversion.valueOf(tokens[row], parser));
  return writer.finish();
}

/** For the types that JSON has no form of, and that are always cast from text. */
function readNulls(conversion: Conversion, tokens: Int32Array, { type }: ValueParser): FlatVector {
  return nullVector(type, newBlank(conversion, tokens.length));
}

export function readColumn(conversion: Conversion, tokens: Int32Array, parser: ValueParser): FlatVector {
  switch (parser.type.id) {
    case 'VARCHAR':
      return readTexts(conversion, tokens, parser);
    case 'ARRAY':
      return readKind(conversion, tokens, parser, ARRAY, readLists);
    case 'MAP':
      return readKind(conversion, tokens, parser, OBJECT, readMaps);
    case 'STRUCT':
      return readKind(conversion, tokens, parser, OBJECT, readStructs);
    case 'NULL':
    case 'BINARY':
    case 'INTERVAL':
      return readKind(conversion, tokens, parser, NULL, readNulls);
    default:
      return readNumbers(conversion, tokens, parser);
  }
}
