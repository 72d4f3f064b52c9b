import { typeNamed } from '../analyzer/type-names.js';
import { Failure, SkepError } from '../common/errors.js';
import { checkCollected, type Fold, folding } from '../functions/aggregates/fold.js';
import type { Argument, CallContext } from '../functions/definition.js';
import { overloads, type Signature } from '../functions/definition.js';
import type { FunctionFamily } from '../functions/registry.js';
import { USER } from '../functions/registry.js';
import { inZone, isFloating, isInteger, type SqlType, typeName } from '../types/sql-type.js';
import { type Value, valueBytes } from '../types/value.js';
import { valueAt } from '../vector/vector.js';
import { checkName } from './engine.js';
import type { Extension } from './extension.js';
import type { ExtensionSet } from './extension-set.js';
import type { AggregateBody, FunctionSignature } from './function-types.js';
import { isReservedFunction } from './reserved-functions.js';
import { callUser, failureOf } from './user-code.js';
import { toJs } from './values/export.js';
import { fromJs } from './values/import.js';

const DEFAULT_COST = 20;
/** What a user's state is taken to hold, since it cannot be measured. */
const STATE_BYTES = 64;

type Aggregate = AggregateBody<FunctionSignature, unknown>;

/** Whether values of the type are the same in Skep and in JavaScript. */
function isNative(type: SqlType): boolean {
  return isInteger(type) || isFloating(type) || type.id === 'BOOLEAN' || type.id === 'VARCHAR';
}

/** The checked declaration of a user's function, and the conversion of values at its edge. */
class Declaration {
  readonly name: string;
  readonly signature: Signature & Pick<FunctionSignature, 'deterministic' | 'handlesNulls'>;
  private readonly isNative: boolean;

  constructor(
    private readonly extensions: ExtensionSet,
    name: string,
    given: FunctionSignature,
    bodies: readonly unknown[],
  ) {
    checkName(name, 'function');
    this.name = name.toLowerCase();
    const isTaken = extensions.functions
      .list()
      .some((entry) => entry.name === this.name && !entry.id.startsWith(`${USER}.`));
    if (isTaken && (isReservedFunction(this.name) || !/^\w+$/.test(this.name))) {
      throw new SkepError('NAME', `${this.name} is a built-in function.`);
    }
    if (!Array.isArray(given?.args) || [...given.args, given.returns].some((type) => typeof type !== 'string')) {
      const form = "{ args: ['DOUBLE'], returns: 'DOUBLE' }";
      throw new SkepError('ARGUMENT', `The signature of ${name} must have the form ${form}.`);
    }
    if (given.cost !== undefined && !(Number.isFinite(given.cost) && given.cost > 0)) {
      throw new SkepError('ARGUMENT', `The cost of ${name} must be a positive number.`);
    }
    if (bodies.some((body) => typeof body !== 'function')) {
      const wanted = bodies.length > 1 ? 'have the functions init, step and finish' : 'be a function';
      throw new SkepError('ARGUMENT', `The body of ${name} must ${wanted}.`);
    }
    const { deterministic, handlesNulls } = given;
    this.signature = {
      args: given.args.map(typeNamed),
      returns: typeNamed(given.returns),
      deterministic,
      handlesNulls,
    };
    this.isNative = this.signature.args.every(isNative);
  }

  definition<Overload extends Signature>(overload: Overload) {
    const { name, signature } = this;
    const usage = `${name}(${signature.args.map(typeName).join(', ')})`;
    const resolve = (given: readonly Argument[], { timeZone }: CallContext) => {
      const args = overload.args.map((type) => inZone(type, timeZone));
      return overloads({ ...overload, args, returns: inZone(overload.returns, timeZone) })(given);
    };
    return { name, usage, description: 'A user function.', resolve };
  }

  /** The extension of the user's functions, with this one in place of any namesake. */
  extensionWith(family: FunctionFamily): Extension {
    const earlier = this.extensions.all.find(({ name }) => name === USER)?.functions ?? [];
    return { name: USER, functions: [...earlier.filter(({ title }) => title !== this.name), family] };
  }

  argumentsOf(values: readonly Value[]): never[] {
    return (this.isNative ? values : values.map((value, index) => toJs(value, this.signature.args[index]))) as never[];
  }

  resultOf(result: unknown): Value | Failure {
    const { returns } = this.signature;
    if (typeof result === 'boolean' && returns.id === 'BOOLEAN') return result;
    if (typeof result === 'number' && returns.id === 'DOUBLE') return result;
    const value = fromJs(result, returns);
    return value instanceof Failure
      ? new Failure(value.code, `In the result of ${this.name}: ${value.message}`)
      : value;
  }
}

export function withUserFunction(
  extensions: ExtensionSet,
  name: string,
  given: FunctionSignature,
  body: (...args: never) => unknown,
): Extension {
  const declared = new Declaration(extensions, name, given, [body]);
  const scalar = (...values: Value[]): Value | Failure => {
    try {
      return declared.resultOf(body(...(declared.argumentsOf(values) as never)));
    } catch (thrown) {
      return failureOf(declared.name, thrown);
    }
  };
  const overload = { ...declared.signature, scalar, canFail: true, cost: given.cost ?? DEFAULT_COST };

  return declared.extensionWith({ title: declared.name, kind: 'scalar', functions: [declared.definition(overload)] });
}

/** The user's aggregate on SQL values, throwing only SkepErrors. */
function guarded(declared: Declaration, body: Aggregate) {
  const attempt = <Outcome>(action: () => Outcome) => callUser(declared.name, action);
  return {
    init: () => attempt(() => body.init()),
    step: (state: unknown, row: readonly Value[]) => attempt(() => body.step(state, ...declared.argumentsOf(row))),
    merge: (state: unknown, later: unknown) => attempt(() => body.merge?.(state, later)),
    finish(state: unknown): Value {
      const result = attempt(() => declared.resultOf(body.finish(state)));
      if (result instanceof Failure) throw result.toError();
      return result;
    },
  };
}

type Steps = ReturnType<typeof guarded>;

/** The state is boxed, because a user's may be undefined. */
function mergingFold({ init, step, merge, finish }: Steps): Fold<{ state: unknown }> {
  const start = (heap: { bytes: number }) => {
    heap.bytes += STATE_BYTES;
    return { state: init() };
  };
  return {
    add(given, args, row, heap) {
      const box = given ?? start(heap);
      const values = args.map((arg) => valueAt(arg, row));
      box.state = step(box.state, values);
      return box;
    },
    merge(given, later, heap) {
      const box = given ?? start(heap);
      box.state = merge(box.state, later.state);
      return box;
    },
    finish: (box) => finish(box.state),
  };
}

/** For an aggregate whose states cannot be merged: lists of rows can. */
function replayingFold({ init, step, finish }: Steps): Fold<Value[][]> {
  function append(rows: Value[][], values: Value[], heap: { bytes: number }): Value[][] {
    heap.bytes += valueBytes(values);
    checkCollected(rows.push(values));
    return rows;
  }
  return {
    add(rows, args, row, heap) {
      const values = args.map((arg) => valueAt(arg, row));
      return append(rows ?? [], values, heap);
    },
    merge: (rows, later, heap) => later.reduce<Value[][]>((all, values) => append(all, values, heap), rows ?? []),
    finish: (rows) => finish(rows.reduce(step, init())),
  };
}

export function withUserAggregate(
  extensions: ExtensionSet,
  name: string,
  given: FunctionSignature,
  body: Aggregate,
): Extension {
  const declared = new Declaration(extensions, name, given, [
    body?.init,
    body?.step,
    body?.finish,
    body?.merge ?? body?.step,
  ]);
  const steps = guarded(declared, body);
  const traits = { ...declared.signature, canFail: true, orderMatters: true, countsRepeats: true };
  const overload = body.merge
    ? folding(traits, mergingFold(steps))
    : folding({ ...traits, collects: 'all' }, replayingFold(steps));

  return declared.extensionWith({
    title: declared.name,
    kind: 'aggregate',
    functions: [declared.definition(overload)],
  });
}
