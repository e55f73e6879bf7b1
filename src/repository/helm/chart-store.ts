/** Finds a published chart: in `--charts`, then in the cache, and last at its source, if that may be asked. */
import { copyFileSync, existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import pickBy from 'lodash/pickBy.js';
import maxSatisfying from 'semver/ranges/max-satisfying.js';
import { reading } from '../../input/config-files.js';
import { hashOf } from '../fields.js';
import { scratchFolder, Unexpanded, type Programs } from '../programs.js';
import { helm } from './program.js';

export interface PublishedChart {
  name: string;
  /** A version or a range. Without it, the latest counts. */
  version?: string;
  /** The URL without the chart's name. */
  repository?: string;
  /** Whether its registry speaks plain HTTP. */
  insecure?: boolean;
}

export interface StoreOptions {
  charts?: string[];
  offline?: boolean;
  /** The sources that rule files name, as `REPOSITORY/NAME`. */
  known: readonly string[];
  /** Whether the earlier version names a URL. Undefined if there is no earlier version. */
  wasNamed?: (url: string) => boolean;
  /** Tells the user where a chart came from. */
  onFetch: (source: string) => void;
}

/** What a fetch needs of the environment. */
const NETWORK_SETTINGS = /^((https?|no)_proxy|SSL_CERT_(FILE|DIR))$/i;

/** A chart whose name ends its URL, as in OCI. */
export function chartAt(url: string, version?: string): PublishedChart {
  const [, repository, name = url] = /^(.*)\/([^/]+)\/*$/.exec(url) ?? [];
  return { name, version, repository };
}

export class ChartStore {
  constructor(
    private readonly programs: Programs,
    private readonly options: StoreOptions,
  ) {}

  /** The path of an archive or a folder. */
  async find(chart: PublishedChart): Promise<string> {
    const { name, version = '*' } = chart;
    const cure = `put ${name}-${/^v?\d[\w.+-]*$/.test(version) ? version : 'VERSION'}.tgz in a folder, and name that with --charts`;
    if (!/^\w[\w.-]*$/.test(name)) throw new Unexpanded('that is not the name of a chart');
    const given = this.options.charts?.map((folder) => bestIn(folder, name, version)).find(Boolean);
    if (given) return given;

    const repository = this.#sourceOf(chart);
    if (!repository)
      throw new Unexpanded(`neither the earlier version nor a rule file names its source, so it is not fetched`, cure);
    const cache = join(
      process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'),
      'netrule/charts',
      hashOf(repository).slice(0, 16),
    );
    const cached = existsSync(cache) && bestIn(cache, name, version);
    // A range may have a newer answer by now.
    if (cached && (this.options.offline || /^v?\d+\.\d+\.\d/.test(version))) return cached;
    if (this.options.offline) throw new Unexpanded('it is not at hand, and --offline forbids fetching it', cure);
    try {
      return await this.programs.job(hashOf([repository, name, version]), () =>
        this.#fetch({ ...chart, repository }, cache),
      );
    } catch (error) {
      throw error instanceof Unexpanded ? new Unexpanded(error.message, error.cure ?? cure) : error;
    }
  }

  /** A pull request must not choose what the runner asks for. */
  #sourceOf({ name, repository: written }: PublishedChart): string | undefined {
    const { known, wasNamed } = this.options;
    const repository = written?.replace(/\/+$/, '');
    if (repository && /^(https?|oci):\/\//.test(repository)) {
      const url = `${repository}/${name}`;
      if (known.includes(url) || wasNamed?.(repository) || wasNamed?.(url)) return repository;
      if (wasNamed) return undefined;
    }
    return known.map((url) => chartAt(url)).find((each) => each.name === name && each.repository)?.repository;
  }

  async #fetch({ name, version, repository = '', insecure }: PublishedChart, cache: string): Promise<string> {
    const into = scratchFolder();
    const source = repository.startsWith('oci:')
      ? ['--', `${repository}/${name}`]
      : [`--repo=${repository}`, '--', name];
    const flags = [
      `--destination=${into}`,
      ...(version ? [`--version=${version}`] : []),
      ...(insecure ? ['--plain-http'] : []),
    ];
    await helm(['pull', ...flags, ...source], { env: pickBy(process.env, (_, key) => NETWORK_SETTINGS.test(key)) });
    const [file = ''] = readdirSync(into);
    this.options.onFetch(`${file} from ${repository}`);
    try {
      // Another netrule may be reading the cache, so the file appears there whole.
      const draft = join(cache, `.${process.pid}-${file}`);
      mkdirSync(cache, { recursive: true });
      copyFileSync(join(into, file), draft);
      renameSync(draft, join(cache, file));
    } catch {
      // A runner's home can be read-only, and the chart is of use without the cache.
    }
    return join(into, file);
  }
}

function bestIn(folder: string, name: string, range: string): string | undefined {
  const entries = reading(folder, () => readdirSync(folder)).filter((entry) => entry.startsWith(`${name}-`));
  const versions = entries.map((entry) => entry.slice(name.length + 1).replace(/\.tgz$/, ''));
  const best = versions.includes(range) ? range : maxSatisfying(versions, range.replaceAll(',', ' '));
  return best ? resolve(folder, entries[versions.indexOf(best)]!) : undefined;
}
