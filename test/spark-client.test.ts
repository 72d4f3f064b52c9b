// The printer, and the client against mock servers. `npm run test:spark` checks both against a real Spark.
import { inspect, promisify } from 'node:util';
import { Server, ServerCredentials, status } from '@grpc/grpc-js';
import { Int32, Table, tableToIPC, vectorFromArray } from 'apache-arrow';
import protobuf from 'protobufjs';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { parseAddress } from '../src/extensions/spark/address.js';
import { PROTOCOL } from '../src/extensions/spark/protocol.js';
import { Database } from '../src/node.js';
import { connect } from '../src/spark.js';

describe('EXPLAIN SPARK', () => {
  const db = new Database();
  db.register('a`b', [{ n: 1, s: 'x' }]);
  db.registerFunction('twice', { args: ['DOUBLE'], returns: 'DOUBLE' }, (x) => x * 2);
  const explain = async (sql) => (await db.query(`EXPLAIN SPARK ${sql}`)).textRows().join('\n');

  test('spells out casts, quoting and NULL order', async () => {
    const sql = await explain("SELECT n / 2 FROM \"a`b\" WHERE s = 'it''s \\' ORDER BY 1");
    expect(sql).toContain('SET spark.sql.ansi.enabled = true;');
    expect(sql).toContain('FROM `a``b`');
    expect(sql).toContain(String.raw`= 'it\'s \\'`);
    expect(sql).toMatch(/AS DOUBLE\) \/ nullif/);
    expect(sql).toMatch(/ASC NULLS LAST$/);
  });

  test.each([
    ['twice(n)', 'The function twice(DOUBLE)'],
    ['soundex(s)', 'The function soundex(VARCHAR)'],
    ['string_agg(s)', 'The aggregate string_agg('],
    ["regexp_matches(s, '\\pL')", 'This use of regexp_matches('],
    ["regexp_matches(s, '(a+)+$')", 'This use of regexp_matches('],
    ['CAST(n / 2 AS VARCHAR)', 'This cast from DOUBLE to VARCHAR'],
    ["TIME '01:02'", 'The type TIME'],
  ])('refuses %s by name', async (item, name) => {
    const refusal = { code: 'UNSUPPORTED', message: expect.stringContaining(name) };
    await expect(explain(`SELECT ${item} FROM "a\`b"`)).rejects.toMatchObject(refusal);
  });
});

const { methodsArray } = protobuf.parse(PROTOCOL).root.lookupService('SparkConnectService').resolveAll();
const SERVICE = Object.fromEntries(
  methodsArray.map(({ name, responseStream, resolvedRequestType, resolvedResponseType }) => [
    name,
    {
      path: `/spark.connect.SparkConnectService/${name}`,
      responseStream,
      requestDeserialize: (bytes) => resolvedRequestType.decode(bytes),
      responseSerialize: (message) => resolvedResponseType.encode(message).finish(),
    },
  ]),
);
const SESSION = { serverSessionId: 'first' };
const COMPLETE = { ...SESSION, resultComplete: {} };
const answer = (_call, reply) => reply(null, SESSION);

function row(value) {
  const data = tableToIPC(new Table({ result1: vectorFromArray([value], new Int32()) }));
  return { ...SESSION, responseId: `id${value}`, batch: { data } };
}

function sending(...responses) {
  return (call) => {
    for (const response of responses) call.write(response);
    call.end();
  };
}

const failing = (errorClass) => (call) => call.emit('error', { code: status.INTERNAL, details: `[${errorClass}] …` });
const dropping = (call) => call.emit('error', { code: status.UNAVAILABLE });
/** The handlers in turn, and the last from then on. */
const inTurn = (...handlers) => vi.fn((...args) => (handlers.length > 1 ? handlers.shift() : handlers[0])(...args));

const servers = [];
afterAll(() => {
  for (const server of servers) server.forceShutdown();
});

async function mock(handlers) {
  const server = new Server();
  const defaults = {
    ExecutePlan() {},
    ReattachExecute: sending(),
    Config: answer,
    ReleaseExecute: answer,
    ReleaseSession: answer,
  };
  server.addService(SERVICE, { ...defaults, ...handlers });
  const port = await promisify(server.bindAsync).call(server, '127.0.0.1:0', ServerCredentials.createInsecure());
  servers.push(server);
  return { server, url: `sc://127.0.0.1:${port}/;token=hunter2` };
}

async function query(url, options = {}, queryOptions = {}) {
  const db = await connect(url, { retryTimeout: 300, ...options });
  return db.query('SELECT 1', [], queryOptions).finally(() => db.close());
}

async function expectFailure(promise, message, code = 'REMOTE') {
  const error = await promise.catch((thrown) => thrown);
  expect(error).toMatchObject({ name: 'SkepError', code, message: expect.stringMatching(message) });
  expect(inspect(error, { depth: 9 })).not.toContain('hunter2');
}

describe.concurrent('the client', () => {
  test('reattaches after the last response, when a stream ends or breaks', async () => {
    const ReattachExecute = (call) => {
      if (call.request.lastResponseId === 'id2') return sending(row(3), COMPLETE)(call);
      return call.write(row(2), () => call.emit('error', { code: status.UNAVAILABLE }));
    };
    const { url } = await mock({ ExecutePlan: sending(row(1)), ReattachExecute });
    expect((await query(url)).arrays()).toEqual([[1], [2], [3]]);
  });

  test('sends the plan again if it never arrived, but not once rows have come', async () => {
    const ReattachExecute = failing('INVALID_HANDLE.OPERATION_NOT_FOUND');
    const lost = await mock({ ExecutePlan: inTurn(dropping, sending(row(1), COMPLETE)), ReattachExecute });
    expect((await query(lost.url, { retryTimeout: 60_000 })).arrays()).toEqual([[1]]);
    const ExecutePlan = vi.fn(sending(row(1)));
    await expectFailure(query((await mock({ ExecutePlan, ReattachExecute })).url), /OPERATION_NOT_FOUND/);
    expect(ExecutePlan).toHaveBeenCalledOnce();
  });

  test('keeps reattaching for as long as the caller says', async () => {
    const failures = () => [failing('INVALID_CURSOR.DISCONNECTED'), dropping, dropping];
    const flaky = () =>
      mock({ ExecutePlan: dropping, ReattachExecute: inTurn(...failures(), sending(row(1), COMPLETE)) });
    expect((await query((await flaky()).url, { retryTimeout: 60_000 })).arrays()).toEqual([[1]]);
    await expectFailure(query((await flaky()).url, { retryTimeout: 0 }), /DISCONNECTED/);
  });

  test('sends its tables again to a new session when Spark has dropped the old one', async () => {
    const views = new Map();
    const closed = new Set();
    const ExecutePlan = (call) => {
      const { sessionId, plan } = call.request;
      if (closed.has(sessionId)) return failing('INVALID_HANDLE.SESSION_CLOSED')(call);
      if (plan.command) views.set(sessionId, plan.command.createView.name);
      if (plan.command) return sending(COMPLETE)(call);
      return (views.has(sessionId) ? sending(row(7), COMPLETE) : failing('TABLE_OR_VIEW_NOT_FOUND'))(call);
    };
    const db = await connect((await mock({ ExecutePlan })).url);
    db.register('t', { n: Int32Array.of(7) });
    expect((await db.query('SELECT n FROM t')).warnings).toEqual([]);
    for (const session of views.keys()) closed.add(session);
    const results = await Promise.all([db.query('SELECT n FROM t'), db.query('SELECT n FROM t')]);
    await db.close();
    expect(results.map((result) => result.arrays())).toEqual([[[7]], [[7]]]);
    expect(results[0].warnings).toEqual([expect.stringContaining('idle')]);
    expect(views.size).toBe(2);
  });

  test('does not run a query again after some of its rows', async () => {
    const { url } = await mock({
      ExecutePlan: sending(row(1)),
      ReattachExecute: failing('INVALID_HANDLE.SESSION_CLOSED'),
    });
    await expectFailure(query(url), /lost the session.*idle/);
  });

  test('never takes a part of a result for the whole', async () => {
    const chunk = { ...row(1), batch: { ...row(1).batch, chunkCount: 2 } };
    const mocks = [await mock({ ExecutePlan: sending(row(1)) }), await mock({ ExecutePlan: sending(chunk, COMPLETE) })];
    await Promise.all(mocks.map(({ url }) => expectFailure(query(url), /before it was complete/)));
  });

  test('reports a server that dies halfway, and then that there is none', async () => {
    const { server, url } = await mock({ ExecutePlan: (call) => call.write(row(1), () => server.forceShutdown()) });
    await expectFailure(query(url), /Lost the connection to Spark at 127.0.0.1/);
    await expectFailure(connect(url), /Cannot reach Spark at 127.0.0.1/);
  });

  test('reports a server that falls silent', { tags: 'slow' }, async () => {
    const { url } = await mock({ Config: vi.fn().mockImplementationOnce(answer) });
    await expectFailure(query(url, { connectTimeout: 2500 }), /Lost the connection/);
  });

  test('reports a server that has restarted', async () => {
    const { url } = await mock({ ExecutePlan: sending({ ...COMPLETE, serverSessionId: 'second' }) });
    await expectFailure(query(url), /lost the session/);
  });

  test('hides a token that the server echoes', async () => {
    const Config = (call, reply) =>
      reply({ code: status.UNAUTHENTICATED, details: call.metadata.get('authorization')[0] });
    await expectFailure(connect((await mock({ Config })).url), /refused the token: Bearer \(token\)/);
  });

  test('does not fall back from TLS', async () => {
    const { url } = await mock({});
    await expectFailure(connect(`${url.replace('127.0.0.1', 'localhost')};use_ssl=true`), /Cannot reach/);
  });

  test('releases the operation on a signal', async () => {
    const controller = new AbortController();
    const ReleaseExecute = vi.fn(answer);
    const { url } = await mock({ ExecutePlan: () => controller.abort(), ReleaseExecute });
    await expectFailure(query(url, {}, { signal: controller.signal }), /cancelled/, 'ABORTED');
    expect(ReleaseExecute).toHaveBeenCalledOnce();
  });

  test('sends nothing for a query that it refuses', async () => {
    const ExecutePlan = vi.fn();
    const db = await connect((await mock({ ExecutePlan })).url, { files: false });
    db.register('t', [{ s: 'x' }]);
    await expectFailure(db.query('SELECT soundex(s) FROM t'), /soundex/, 'UNSUPPORTED');
    await expectFailure(db.query("SELECT * FROM 'a.csv'"), /files option/, 'PERMISSION');
    await db.close();
    expect(ExecutePlan).not.toHaveBeenCalled();
  });

  test('does not take a refused token for a broken view', async () => {
    const refusing = (call) => call.emit('error', { code: status.UNAUTHENTICATED });
    const db = await connect((await mock({ ExecutePlan: inTurn(refusing, sending(row(0), COMPLETE)) })).url);
    await db.query('CREATE TABLE t (n INTEGER); CREATE VIEW v AS FROM t; DROP TABLE t');
    await expectFailure(db.query('SELECT 1 FROM information_schema.columns'), /refused the token/);
    await db.close();
  });

  test('reads connection strings', async () => {
    expect(parseAddress('sc://spark.example/;token=a%3Bb')).toMatchObject({
      target: 'spark.example:15002',
      useTls: true,
      token: 'a;b',
    });
    for (const text of ['127.0.0.1/;token=hunter2', 'sc://127.0.0.1/;hunter2', 'sc://127.0.0.1/;token=hunter2%0a']) {
      await expectFailure(connect(text), /connection string/, 'ARGUMENT');
    }
  });
});
