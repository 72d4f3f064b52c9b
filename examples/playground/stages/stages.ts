import { byId, type Child, element, fill } from '../dom.js';
import type { Engine } from '../engine/engine.js';
import { Job } from '../job.js';
import { failure, hint } from '../messages.js';
import { drawPlan } from './physical-plan.js';
import { drawDescs, drawRules, drawSyntax } from './trees.js';

type Explain = (mode: string) => Promise<string[][]>;

interface Stage {
  readonly caption: string;
  draw(explain: Explain, isQuery: boolean): Promise<Child[]>;
}

/** By the id of their panels. */
const STAGES: Readonly<Record<string, Stage>> = {
  syntax: {
    caption: 'The parser turns the text into a syntax tree. No name has been looked up yet.',
    draw: async (explain) => drawSyntax((await explain('AST')).flat()),
  },
  descs: {
    caption: 'The analyzer resolves names and types. Each expression becomes a tree of ExprNodeDesc, as in Hive.',
    draw: async (explain) => drawDescs((await explain('DESC')).flat()),
  },
  rules: {
    caption:
      'The optimizer applies its rules in turn. Each shows the part of the plan that it rewrote, with new operators marked.',
    draw: async (explain) => drawRules((await explain('DESC')).flat(), await explain('RULES')),
  },
  plan: {
    caption:
      'Rows flow up from the scans. A query is run again to measure it; a statement that writes has only estimates.',
    draw: async (explain, isQuery) => drawPlan((await explain(isQuery ? 'ANALYZE' : '')).flat()),
  },
};

/** The way of the last statement that ran. A stage is computed when its tab is first opened. */
export class Stages {
  readonly #job = new Job();
  readonly #drawn = new Set<string>();
  #script: string | undefined;

  constructor(private readonly engine: Engine) {}

  reset(script?: string): void {
    this.#job.cancel();
    this.#drawn.clear();
    this.#script = script;
    for (const id of Object.keys(STAGES)) fill(byId(id), hint('This is drawn once a query has run.'));
  }

  show(id: string): void {
    const [stage, script] = [STAGES[id], this.#script];
    if (!stage || script === undefined || this.#drawn.has(id)) return;
    const panel = byId(id);
    fill(panel, hint('Working…'));
    void this.#job.start(
      (signal) => this.#draw(stage, script, signal),
      (content) => {
        this.#drawn.add(id);
        fill(panel, ...content);
      },
      (error, wasStopped) => fill(panel, wasStopped ? hint('Stopped. Choose the tab to start again.') : failure(error)),
    );
  }

  async #draw(stage: Stage, script: string, signal: AbortSignal): Promise<Child[]> {
    const { last } = await this.engine.outline(script);
    if (!last?.hasQuery) return [hint('Only a query, an INSERT … SELECT or a CREATE TABLE … AS can be drawn.')];
    const explain: Explain = (mode) => this.engine.textRows(`EXPLAIN ${mode} ${last.sql}`, signal);
    return [element('p', 'quiet', stage.caption), ...(await stage.draw(explain, last.isQuery))];
  }
}
