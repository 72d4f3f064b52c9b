// Replays the .slt files on the built package, in Node's entry and the browsers', where code generation is forbidden.

import { Database as WebDatabase } from '../dist/index.js';
import { Database as NodeDatabase } from '../dist/node.js';
import { faultOf, readRecords, sltFiles } from './slt.js';

if (!process.execArgv.includes('--disallow-code-generation-from-strings')) {
  throw new Error('Run this with `npm run test:no-eval`.');
}

for (const [build, Database] of Object.entries({ Node: NodeDatabase, browsers: WebDatabase })) {
  let passed = 0;
  for (const file of sltFiles()) {
    const db = new Database();
    for (const record of readRecords(file)) {
      const fault = await faultOf(db, record);
      if (fault) {
        console.error(`${record.place}: ${record.sql}\n${fault}\n`);
        process.exitCode = 1;
      } else passed++;
    }
  }
  console.log(`${passed} records passed in the build for ${build}.`);
}
