import type { FileRequest, ReadDefaults } from '../../extensions/formats/io/open.js';
import type { Snapshot } from '../catalog/catalog.js';
import type { TableProvider } from '../catalog/table-provider.js';
import type { Settings } from '../common/settings.js';
import type { CallContext } from '../functions/definition.js';
import type { FunctionRegistry } from '../functions/registry.js';
import type { Query as QueryNode } from '../parser/ast.js';
import type { Column, ColumnFactory } from '../plan/expr.js';
import type { Query } from '../plan/plan.js';
import type { SqlType } from '../types/sql-type.js';
import type { Value } from '../types/value.js';
import type { DialectRules } from './dialect.js';
import type { Scope } from './scope.js';
import type { QuerySizes } from './sizes.js';

/** What a statement's names refer to. */
export interface Environment extends CallContext {
  readonly tables: Snapshot;
  readonly functions: FunctionRegistry;
  readonly settings: Settings;
  /** The statement's text, from which unnamed columns take their names. */
  readonly sql: string;
  parameter(key: string | number): { type: SqlType; value: Value };
  /** Whether a name that is no table should be read as a file. */
  isFile(name: string): boolean;
  /** The analyzer cannot wait, so for a file that is not open yet this throws, and is asked again once it is. */
  openFile(request: FileRequest): TableProvider;
  readonly readDefaults: ReadDefaults;
  /** Whether any other name is a table of a back end's catalog, which `openFile` opens in the format `table`. */
  readonly hasBackend: boolean;
}

export interface CommonTableInfo {
  readonly cte: number;
  readonly name: string;
  readonly columns: readonly Column[];
  readonly names: readonly string[];
  scans: number;
}

/** The state of one analysis, as one part of the statement sees it. */
export interface Analysis {
  readonly environment: Environment;
  readonly dialect: DialectRules;
  readonly columns: ColumnFactory;
  readonly sizes: QuerySizes;
  /** The CTEs in reach, by lower-case name. */
  readonly commonTables: ReadonlyMap<string, CommonTableInfo>;
  /** The views being expanded, outermost first. */
  readonly views: readonly string[];
  /** By column id, what to add to a type error about that column. */
  readonly typeNotes: Map<number, string>;
  /** Queries hold expressions, which hold queries. This closes that loop without a cycle of imports. */
  analyzeQuery(node: QueryNode, analysis: Analysis, outer?: Scope): Query;
}
