import { Catalog } from '../catalog/catalog.js';
import type { ReadDefaults } from '../catalog/external-tables.js';
import type { FileSystem } from '../catalog/file-system.js';
import { SkepError } from '../common/errors.js';
import { DEFAULT_SETTINGS, SETTING_KEYS, type Settings, sqlNameOf, withSetting } from '../common/settings.js';
import { didYouMean } from '../common/suggest.js';
import type { WorkerPool } from '../exec/scheduler/protocol.js';
import { DEFAULT_PARALLEL_CONFIG } from '../exec/scheduler/protocol.js';
import { Allocator } from '../memory/allocator.js';
import { emptyPool } from '../memory/buffer-pool.js';
import { checkRuleNames } from '../optimizer/optimizer.js';
import { ExtensionSet } from './extension-set.js';
import type { DatabaseOptions } from './options.js';
import type { Platform } from './platform.js';

export function checkName(name: unknown, what: string): void {
  if (typeof name === 'string' && name !== '') return;
  throw new SkepError('ARGUMENT', `A ${what}'s name must be a string that is not empty.`);
}

/** These two guard the host, so a value of the wrong type must not pass for either answer. */
function checkPermissions({ files = true, readOnly = false }: DatabaseOptions): void {
  if (typeof readOnly !== 'boolean') throw new SkepError('SETTING', 'readOnly must be true or false.');
  if (typeof files === 'boolean' || (Array.isArray(files) && files.every((path) => typeof path === 'string'))) return;
  throw new SkepError('SETTING', 'files must be true, false or an array of folders.');
}

/** If the host has set one of these, SQL may lower it but not raise it. */
const CAPPED = ['threads', 'memoryLimit', 'timeout'] as const;
const OPTION_NAMES: readonly string[] = [...SETTING_KEYS, 'files', 'readOnly', 'workerFile'];

/** The state of one database, behind its public face. */
export class Engine {
  readonly memory: Allocator;
  readonly catalog: Catalog;
  readonly workers: WorkerPool | undefined;
  extensions = ExtensionSet.NONE;
  /** Files in memory, by name. */
  readonly files = new Map<string, Uint8Array | Blob>();
  readonly fileSystem: FileSystem | undefined;
  readonly readOnly: boolean;
  settings: Settings;
  readDefaults: ReadDefaults = {};
  parallel = DEFAULT_PARALLEL_CONFIG;

  closed = false;
  private readonly initial: Settings;
  private readonly capped: readonly (typeof CAPPED)[number][];

  constructor(
    options: DatabaseOptions,
    readonly platform: Platform,
  ) {
    if (typeof options !== 'object' || !options) throw new SkepError('ARGUMENT', 'The options must be an object.');
    checkPermissions(options);
    const unknown = Object.keys(options).find((name) => !OPTION_NAMES.includes(name));
    if (unknown) throw new SkepError('SETTING', `Unknown option "${unknown}".${didYouMean(unknown, OPTION_NAMES)}`);
    const { workerFile } = options;
    if (workerFile !== undefined && typeof workerFile !== 'string' && !(workerFile instanceof URL)) {
      throw new SkepError('SETTING', 'workerFile must be a path or a file URL.');
    }
    this.workers = platform.workerPool?.(workerFile?.toString());
    this.memory = new Allocator(undefined, undefined, { hasThreads: this.workers !== undefined });
    this.catalog = new Catalog(this.memory.child('a table'), (bytes) => {
      emptyPool();
      this.workers?.forget(bytes);
    });
    const given = SETTING_KEYS.filter((key) => options[key] !== undefined);
    const defaults = { ...DEFAULT_SETTINGS, ...platform.defaults };
    this.initial = given.reduce((settings, key) => withSetting(settings, key, String(options[key])), defaults);
    this.capped = CAPPED.filter((key) => given.includes(key));
    this.settings = this.initial;
    this.apply(this.initial);
    this.fileSystem = platform.fileSystem?.(options.files ?? true);
    this.readOnly = options.readOnly ?? false;
  }

  /** Without a value, the setting goes back to what the database started with. */
  set(key: keyof Settings, text: string | undefined): void {
    const settings =
      text === undefined ? { ...this.settings, [key]: this.initial[key] } : withSetting(this.settings, key, text);
    const raised = this.capped.find((capped) => settings[capped] > this.initial[capped]);
    if (raised) {
      throw new SkepError(
        'PERMISSION',
        `SQL cannot raise ${sqlNameOf(raised)} above the ${this.initial[raised]} that the host has set.`,
      );
    }
    this.apply(settings);
  }

  checkOpen(): void {
    if (this.closed) throw new SkepError('CLOSED', 'The database is closed.');
  }

  close(): void {
    this.closed = true;
    this.catalog.clear();
    this.files.clear();
    this.fileSystem?.close();
  }

  private apply(settings: Settings): void {
    checkRuleNames(settings.disabledRules, this.extensions.rules);
    this.settings = settings;
    this.memory.limit = settings.memoryLimit;
  }
}
