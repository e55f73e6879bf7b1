/** `netrule.yaml`, at the top of a repository. docs/gitops.md describes it. */
import { join } from 'node:path/posix';
import type { Rules } from '../engine/rules.js';
import { parseDocuments, type Document } from '../input/documents.js';
import { factsAt, type FactFile } from '../input/fact-flags.js';
import { isNamed } from '../input/paths.js';
import { mistakeAt } from '../input/positions.js';
import { getPath, isObject, type Path } from '../values/json.js';
import { variablesAt, type Variables } from './expanders/flux-variables.js';
import { objectAt } from './fields.js';
import type { Tree } from './tree.js';

export const SETTINGS_FILE = 'netrule.yaml';

export interface Settings {
  text: string;
  exclude: string[];
  clusters: { name: string; paths: string[]; variables: Variables }[];
  variables: Variables;
  facts?: FactFile;
}

export const NO_SETTINGS: Settings = { text: '', exclude: [], clusters: [], variables: new Map() };

function requireMap(document: Document, path: Path, keys?: string[]): void {
  const map = getPath(document.value, path) ?? {};
  if (!isObject(map)) throw mistakeAt(document, path, 'a map is needed here');
  const stray = keys && Object.keys(map).find((key) => !keys.includes(key));
  if (stray) throw mistakeAt(document, [...path, stray], `there is no such setting; there are ${keys.join(', ')}`);
}

function textsOf(document: Document, path: Path): string[] {
  const list = [getPath(document.value, path) ?? []].flat();
  if (list.every((item) => typeof item === 'string' && item !== '')) return list as string[];
  throw mistakeAt(document, path, 'a list of paths is needed here');
}

/** `home` is the folder that holds the file. */
export function readSettings(rules: Rules, tree: Tree, home: string): Settings | undefined {
  const file = join(home, SETTINGS_FILE);
  const [document] = parseDocuments(tree.shown(file), tree.text(file));
  // A manifest that installs netrule may well have this name.
  if (!document || document.value.kind !== undefined) return undefined;
  requireMap(document, [], ['clusters', 'exclude', 'facts', 'variables']);
  requireMap(document, ['clusters']);
  const variables = (...path: Path) => (
    requireMap(document, [...path, 'variables']),
    variablesAt(document, ...path, 'variables')
  );
  const facts = (...path: Path) =>
    factsAt(rules, document, [...path, 'facts'], getPath(document.value, [...path, 'facts']) ?? {});
  const names = Object.keys(objectAt(document.value, 'clusters'));
  const clusters = names.map((name) => {
    requireMap(document, ['clusters', name], ['paths', 'facts', 'variables']);
    const paths = textsOf(document, ['clusters', name, 'paths']).map((path, at) => {
      const found = tree.resolve(join(home, path));
      if (found === undefined)
        throw mistakeAt(document, ['clusters', name, 'paths', at], 'the repository has no such file or folder');
      return found;
    });
    return { name, paths, variables: variables('clusters', name) };
  });
  return {
    text: document.text,
    exclude: textsOf(document, ['exclude']),
    clusters,
    variables: variables(),
    facts: { file: document.file, common: facts(), clusters: names.map((name) => [name, facts('clusters', name)]) },
  };
}

export const variablesFor = ({ variables, clusters }: Settings, cluster: string): Variables =>
  new Map([
    ...variables,
    ...clusters.filter(({ name }) => isNamed(cluster, name)).flatMap((each) => [...each.variables]),
  ]);
