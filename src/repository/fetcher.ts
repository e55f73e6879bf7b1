/** Every fetch goes through here. A pull request must not choose what the runner asks for. */
import { cpSync, existsSync, mkdirSync, renameSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import pickBy from 'lodash/pickBy.js';
import { hashOf } from './fields.js';
import { scratchFolder, Unexpanded, type Programs } from './programs.js';

export interface FetchOptions {
  offline?: boolean;
  /** Whether the earlier version names a source. Undefined if there is no earlier version. */
  wasNamed?: (source: string) => boolean;
  /** Tells the user what was fetched. */
  onFetch: (name: string) => void;
}

export interface Download {
  /** With its source and its version. */
  name: string;
  /** Whether the earlier version or a rule file names its source. */
  isTrusted: boolean;
  /** Whether it stays the same for ever, which a range or a branch does not. */
  isFixed: boolean;
  /** How the user can do without the fetch. */
  cure: string;
  get: (folder: string, env: NodeJS.ProcessEnv) => Promise<void>;
}

/** All that a fetch needs of the environment. */
const NETWORK_SETTINGS = /^((https?|no)_proxy|SSL_CERT_(FILE|DIR))$/i;

export class Fetcher {
  readonly wasNamed: FetchOptions['wasNamed'];

  constructor(
    private readonly programs: Programs,
    private readonly options: FetchOptions,
  ) {
    this.wasNamed = options.wasNamed;
  }

  /** The folder that holds it. */
  async fetch({ name, isTrusted, isFixed, cure, get }: Download): Promise<string> {
    const cache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'netrule');
    const cached = join(cache, hashOf(name).slice(0, 24));
    if (isFixed && existsSync(cached)) return cached;
    if (this.options.offline) throw new Unexpanded('it is not at hand, and --offline forbids fetching it', cure);
    if (!isTrusted)
      throw new Unexpanded('it is not fetched, since no earlier version or rule file names its source', cure);
    return this.programs.job(cached, async () => {
      const folder = scratchFolder();
      await get(
        folder,
        pickBy(process.env, (_, key) => NETWORK_SETTINGS.test(key)),
      ).catch((error: unknown) => {
        throw error instanceof Unexpanded && !error.cure ? new Unexpanded(error.message, cure) : error;
      });
      this.options.onFetch(name);
      if (isFixed) keep(folder, cache, cached);
      return folder;
    });
  }
}

/** Another netrule may be reading the cache, so the folder appears there whole. */
function keep(folder: string, cache: string, cached: string): void {
  try {
    mkdirSync(cache, { recursive: true });
    cpSync(folder, `${cached}.${process.pid}`, { recursive: true, verbatimSymlinks: true });
    renameSync(`${cached}.${process.pid}`, cached);
  } catch {
    // A runner's home can be read-only, and what was fetched is of use without the cache.
  }
}
