import { waitFor } from '../../core/common/work.js';
import type { Extension } from '../../core/session/extension.js';

/** `EXPLAIN SPARK`, which needs no connection. */
export const explainSpark: Extension = {
  name: 'explain spark',
  explain: {
    *spark(query, context) {
      return (yield* waitFor(import('./sql/query.js'))).sparkScript(query, context);
    },
  },
};
