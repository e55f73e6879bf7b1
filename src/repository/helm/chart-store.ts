/** Finds a published chart: in `--charts`, or else at its source. */
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import maxSatisfying from 'semver/ranges/max-satisfying.js';
import { reading } from '../../input/config-files.js';
import type { Fetcher } from '../fetcher.js';
import { Unexpanded } from '../programs.js';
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

/** A chart whose name ends its URL, as in OCI. */
export function chartAt(url: string, version?: string): PublishedChart {
  const [, repository, name = url] = /^(.*)\/([^/]+)\/*$/.exec(url) ?? [];
  return { name, version, repository };
}

export class ChartStore {
  /** `guarded` are the charts that rule files name. */
  constructor(
    private readonly fetcher: Fetcher,
    private readonly folders: readonly string[],
    readonly guarded: readonly PublishedChart[],
  ) {}

  /** The path of an archive or a folder. */
  async find(chart: PublishedChart): Promise<string> {
    const { name, version = '*', insecure } = chart;
    if (!/^\w[\w.-]*$/.test(name)) throw new Unexpanded('that is not the name of a chart');
    const given = this.folders.map((folder) => bestIn(folder, name, version)).find(Boolean);
    if (given) return given;

    const repository = this.#sourceOf(chart);
    const isFixed = /^v?\d+\.\d+\.\d[\w.+-]*$/.test(version);
    const source = repository?.startsWith('oci:')
      ? ['--', `${repository}/${name}`]
      : [`--repo=${repository}`, '--', name];
    const flags = [`--version=${version}`, ...(insecure ? ['--plain-http'] : [])];
    const folder = await this.fetcher.fetch({
      name: `the chart ${name} ${version} from ${repository}`,
      isTrusted: repository !== undefined,
      isFixed,
      cure: `put ${name}-${isFixed ? version : 'VERSION'}.tgz in a folder, and name that with --charts`,
      get: async (into, env) => void (await helm(['pull', `--destination=${into}`, ...flags, ...source], { env })),
    });
    return join(folder, readdirSync(folder)[0]!);
  }

  /** Without an earlier version that names a mirror, the chart is fetched from the source that the rules name. */
  #sourceOf({ name, repository: written }: PublishedChart): string | undefined {
    const { wasNamed } = this.fetcher;
    const known = this.guarded.flatMap((each) => (each.name === name && each.repository) || []);
    const repository = written?.replace(/\/+$/, '');
    if (repository && /^(https?|oci):\/\//.test(repository)) {
      if (known.includes(repository) || wasNamed?.(repository) || wasNamed?.(`${repository}/${name}`))
        return repository;
      if (wasNamed) return undefined;
    }
    return known[0];
  }
}

function bestIn(folder: string, name: string, range: string): string | undefined {
  const entries = reading(folder, () => readdirSync(folder)).filter((entry) => entry.startsWith(`${name}-`));
  const versions = entries.map((entry) => entry.slice(name.length + 1).replace(/\.tgz$/, ''));
  // To Helm, a range that names one pre-release admits them all.
  const options = { includePrerelease: /\d-\w/.test(range) };
  const best = versions.includes(range) ? range : maxSatisfying(versions, range.replaceAll(',', ' '), options);
  return best ? resolve(folder, entries[versions.indexOf(best)]!) : undefined;
}
