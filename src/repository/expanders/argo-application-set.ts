/** Argo CD's ApplicationSet: its generators give parameters, and its template an Application for each set of them. */
import { basename, dirname } from 'node:path/posix';
import mapValues from 'lodash/mapValues.js';
import picomatch from 'picomatch';
import type { Document, Written } from '../../input/documents.js';
import { equal } from '../../values/edits.js';
import {
  getPath,
  isObject,
  mergeObjects,
  parsePath,
  type Json,
  type JsonObject,
  type Path,
} from '../../values/json.js';
import type { Expander } from '../destination.js';
import { listAt, objectAt, textAt, textsAt } from '../fields.js';
import { at, below, follow, ifYaml, valueAt } from '../origins.js';
import type { Version } from '../version.js';
import { argoApplication } from './argo-application.js';

interface Parameters {
  values: JsonObject;
  /** The list items and files that they came from. */
  places: Written[];
}

const EXPRESSION = /\{\{-?\s*(.*?)\s*-?\}\}/g;
const MOST_APPLICATIONS = 10_000;

/** Both template syntaxes name a parameter by its path. Of Go's functions, only `index` and `default` are understood. */
function evaluate(expression: string, values: JsonObject): string | undefined {
  const [, term = '', fallback] = /^(.*?)(?:\s*\|\s*default\s+"(.*)")?$/.exec(expression) ?? [];
  const [, container, key = ''] = /^index\s+(\S+)\s+"?([^"\s]+)"?$/.exec(term) ?? [];
  if (!container && /[\s|(]/.test(term)) return undefined;
  const path = [...parsePath(container ?? term), ...(container ? [/^\d+$/.test(key) ? Number(key) : key] : [])];
  const found = getPath(values, path) ?? getPath(values, [term]);
  // The older syntax has `path` and `path[0]` where Go's has `.path.path` and `.path.segments`.
  const older = isObject(found) ? found.path : getPath(values, path.toSpliced(-1, 0, 'segments'));
  return found === '' ? (fallback ?? '') : (textAt(found) ?? textAt(older) ?? fallback);
}

/** What cannot be filled in stays as it is written, and is unknown. */
function filled<T extends Json | undefined>(template: T, values: JsonObject): T {
  if (typeof template === 'string')
    return template.replace(EXPRESSION, (whole, inner: string) => evaluate(inner, values) ?? whole) as T;
  if (Array.isArray(template)) return template.map((item) => filled(item, values)) as T;
  return isObject(template) ? (mapValues(template, (item) => filled(item, values)) as T) : template;
}

function pathParameters(folder: string, file = ''): JsonObject {
  const normalized = (name: string) => name.toLowerCase().replace(/[^a-z\d.-]/g, '-');
  const names = { basename: basename(folder), filename: basename(file) };
  const [basenameNormalized, filenameNormalized] = [normalized(names.basename), normalized(names.filename)];
  return { path: folder, segments: folder.split('/'), ...names, basenameNormalized, filenameNormalized };
}

function fromGit(git: JsonObject, version: Version): Parameters[] {
  const chosen = (key: string, paths: string[]) => {
    const matcher = (isExcluded: boolean) => {
      const entries = listAt(git, key).filter((entry) => (getPath(entry, ['exclude']) === true) === isExcluded);
      // In the patterns for files, a star also matches a slash.
      return picomatch(
        entries.flatMap((entry) => textAt(entry, 'path') ?? []),
        { bash: key === 'files' },
      );
    };
    const [isIncluded, isExcluded] = [matcher(false), matcher(true)];
    return paths.filter((path) => isIncluded(path) && !isExcluded(path));
  };
  const files = version.filesFromHome();
  const folders = new Set(files.flatMap((file) => [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index))));
  const prefix = textAt(git, 'pathParamPrefix');
  const withPath = (path: JsonObject, values: JsonObject = {}) => ({
    ...values,
    ...(prefix ? { [prefix]: { path } } : { path }),
  });
  return [
    ...chosen('directories', [...folders]).map((folder) => ({ values: withPath(pathParameters(folder)), places: [] })),
    ...chosen('files', files).flatMap((file) => {
      const path = version.fromHome(file);
      version.used.add(path);
      const documents = ifYaml(() => version.documentsIn(path));
      return (documents.length > 0 ? documents : [undefined]).map((document) => ({
        values: withPath(pathParameters(dirname(file), file), document?.value),
        places: document ? [at(document)] : [],
      }));
    }),
  ];
}

const combined = (a: Parameters, b: Parameters): Parameters => ({
  values: mergeObjects(a.values, b.values),
  places: [...b.places, ...a.places],
});

/** A generator that asks a server, such as `clusters`, gives one set with nothing in it. */
function generate(generator: Json | undefined, place: Written, version: Version): Parameters[] {
  const { list, git, matrix, merge } = objectAt(generator);
  const child = (key: string, index: number, values: JsonObject = {}) =>
    generate(
      filled(getPath(generator, [key, 'generators', index]), values),
      below(place, key, 'generators', index),
      version,
    );
  if (list)
    return listAt(list, 'elements').map((each, index) => ({
      values: objectAt(each),
      places: [below(place, 'list', 'elements', index)],
    }));
  if (isObject(git))
    return fromGit(git, version).map((each) => ({
      ...each,
      values: mergeObjects(each.values, { values: filled(objectAt(git, 'values'), each.values) }),
    }));
  if (matrix) {
    const all: Parameters[] = [];
    for (const first of child('matrix', 0))
      if (all.length < MOST_APPLICATIONS)
        all.push(...child('matrix', 1, first.values).map((second) => combined(second, first)));
    return all;
  }
  if (!merge) return [{ values: { values: objectAt(Object.values(objectAt(generator))[0], 'values') }, places: [] }];
  const [base = [], ...overrides] = listAt(merge, 'generators').map((_, index) => child('merge', index));
  const keyOf = ({ values }: Parameters) => textsAt(merge, 'mergeKeys').map((key) => evaluate(key, values) ?? null);
  return base.map((each) =>
    overrides
      .flat()
      .filter((other) => equal(keyOf(other), keyOf(each)))
      .reduce(combined, each),
  );
}

function applicationsOf(document: Document, version: Version): Document[] {
  const template = objectAt(document.value, 'spec', 'template');
  return listAt(document.value, 'spec', 'generators').flatMap((generator, index) =>
    generate(generator, at(document, 'spec', 'generators', index), version).map(({ values, places }): Document => {
      const own = objectAt(Object.values(objectAt(generator))[0], 'template');
      function writtenAt(path: Path): Written | undefined {
        const [[, expression = ''] = []] = JSON.stringify(valueAt(template, path) ?? '').matchAll(EXPRESSION);
        const parameter = places
          .map((place) => below(place, ...parsePath(expression)))
          .find((each) => expression && valueAt(each.document.value, each.path) !== undefined);
        return follow(parameter ?? at(document, 'spec', 'template', ...path));
      }
      const value = {
        ...filled(mergeObjects(template, own), values),
        apiVersion: document.value.apiVersion,
        kind: 'Application',
      };
      return { ...document, value, writtenAt };
    }),
  );
}

export const argoApplicationSet: Expander = {
  folders: (document, version) =>
    applicationsOf(document, version).flatMap((each) => argoApplication.folders!(each, version)),

  expand(document, home) {
    const patch = textAt(document.value, 'spec', 'templatePatch');
    if (patch && /\bsources?:/.test(patch))
      home.lack(at(document, 'spec', 'templatePatch'), patch, 'a templatePatch is not applied');
    home.add({ documents: applicationsOf(document, home.version), gaps: [] });
  },
};
