// node duckdb-command.js THREADS SQL prints the rows as `skep --format jsonl` does. It is JavaScript, so that no loader is timed.
import { DuckDBInstance } from '@duckdb/node-api';

const [threads, sql] = process.argv.slice(2);
const instance = await DuckDBInstance.create(':memory:', { threads, autoinstall_known_extensions: 'false' });
const result = await (await instance.connect()).runAndReadAll(sql);
for (const row of result.getRowObjectsJson()) console.log(JSON.stringify(row));
