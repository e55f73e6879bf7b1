/** A chart that is kept in the repository. Often it only wraps a published one. */
import { readFileSync, statSync } from 'node:fs';
import { basename, join, relative } from 'node:path/posix';
import memoize from 'lodash/memoize.js';
import once from 'lodash/once.js';
import type { Written } from '../../input/documents.js';
import { CHART_FILE } from '../../input/paths.js';
import { listFiles } from '../../rulebook/files.js';
import type { Json } from '../../values/json.js';
import { hashOf, listAt, textAt } from '../fields.js';
import { at, ifYaml } from '../origins.js';
import { MissingProgram, Unexpanded, type Files } from '../programs.js';
import type { Version } from '../version.js';

export class LocalChart {
  readonly #document;
  readonly #own: string[];
  readonly #dependencies: { entry: Json; name: string; local?: LocalChart }[];

  /** `above` are the charts that depend on it. */
  constructor(
    private readonly version: Version,
    readonly folder: string,
    above: string[] = [],
  ) {
    const { tree } = version;
    [this.#document] = ifYaml(() => version.documentsIn(join(folder, CHART_FILE)));
    this.#own = tree.filesIn(folder);
    this.#dependencies = listAt(this.#document?.value, 'dependencies').map((entry) => {
      const [, path] = /^file:\/\/(.*)/.exec(textAt(entry, 'repository') ?? '') ?? [];
      const found = path === undefined ? undefined : tree.resolve(join(folder, path));
      const trail = [...above, folder];
      const local = found && !trail.includes(found) ? new LocalChart(version, found, trail) : undefined;
      return { entry, name: textAt(entry, 'name') ?? '', local };
    });
  }

  get name(): string {
    return textAt(this.#document?.value, 'name') ?? basename(this.folder);
  }

  /** Its own, and those of the charts of the repository that it depends on. */
  files(): string[] {
    return [...this.#own, ...this.#dependencies.flatMap(({ local }) => local?.files() ?? [])];
  }

  dependencyFolders(): string[] {
    return this.#dependencies.flatMap(({ local }) => local?.folder ?? []);
  }

  /** The charts that rule files name, among it and its dependencies. */
  guarded(): string[] {
    const names = [this.name, ...this.#dependencies.flatMap(({ name, local }) => local?.guarded() ?? name)];
    return names.filter((name) => this.version.signs.isGuardedChart(name));
  }

  /** Whether its own templates can give a network object, or an application. */
  readonly hasNetworkTemplates = once((): boolean => {
    const { tree, signs } = this.version;
    return this.files().some(
      (file) => /\/templates\/.*\.(ya?ml|tpl)$/.test(`/${file}`) && signs.has(tree.text(file), 'network', 'declares'),
    );
  });

  /** Equal for two charts whose files are the same, but for the one that is `ignored`. */
  readonly key = memoize((ignored?: string) =>
    hashOf(
      this.files()
        .map((file) => [relative(this.folder, file), hashOf(this.version.tree.bytes(file))])
        .filter(([file]) => file !== ignored),
    ),
  );

  /** Where the version of the guarded chart is written. */
  versionAt(): Written | undefined {
    const index = this.#dependencies.findIndex(({ name }) => this.version.signs.isGuardedChart(name));
    return this.#document && at(this.#document, ...(index < 0 ? [] : ['dependencies', index]), 'version');
  }

  /** The chart with its dependencies in place. One that cannot give a network object is left out if it is not at hand. */
  async staged(): Promise<Files> {
    const { tree, signs, charts } = this.version;
    const [document] = this.version.documentsIn(join(this.folder, CHART_FILE));
    const files: Files = new Map(this.#own.map((file) => [relative(this.folder, file), tree.bytes(file)]));
    const dependencies: Json[] = [];
    for (const { entry, name, local } of this.#dependencies) {
      const wanted = textAt(entry, 'version');
      const isVendored = [`${name}/${CHART_FILE}`, `${name}-${wanted}.tgz`].some((file) => files.has(`charts/${file}`));
      const isGuarded = signs.isGuardedChart(name);
      try {
        if (!isVendored && !local && !isGuarded && !this.hasNetworkTemplates()) continue;
        const published = { name, version: wanted, repository: textAt(entry, 'repository') };
        const more = isVendored
          ? []
          : local
            ? inFolder(basename(local.folder), await local.staged())
            : filesAt(await charts.find(published));
        // An archive of another version may be left from an earlier `helm dependency update`.
        for (const file of isVendored ? [] : files.keys())
          if (/^charts\/(.*)-v?\d.*\.tgz$/.exec(file)?.[1] === name) files.delete(file);
        for (const [path, content] of more) files.set(`charts/${path}`, content);
        dependencies.push(entry);
      } catch (error) {
        if (!(error instanceof Unexpanded) || error instanceof MissingProgram || local) throw error;
        if (isGuarded) throw new Unexpanded(`it needs ${name} ${wanted ?? ''}, and ${error.message}`, error.cure);
      }
    }
    return files.set(CHART_FILE, JSON.stringify({ ...document?.value, dependencies }));
  }
}

const inFolder = (folder: string, files: Files): Files =>
  new Map([...files].map(([path, content]) => [join(folder, path), content]));

const filesAt = (path: string): Files =>
  statSync(path).isDirectory()
    ? inFolder(basename(path), new Map(listFiles(path).map((file) => [file, readFileSync(join(path, file))])))
    : new Map([[basename(path), readFileSync(path)]]);
