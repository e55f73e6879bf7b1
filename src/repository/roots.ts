/** Finds where the clusters that a repository declares begin: the Flux and Argo CD objects that no other leads to. */
import { basename, dirname, join } from 'node:path/posix';
import groupBy from 'lodash/groupBy.js';
import memoize from 'lodash/memoize.js';
import type { Document } from '../input/documents.js';
import { expanderOf } from './expanders/index.js';
import { nameIn, namespaceIn } from './fields.js';
import { Build } from './kustomize/build.js';
import type { Kustomization } from './kustomize/kustomizations.js';
import { clusterFolderOf } from './labels.js';
import { ifYaml } from './origins.js';
import { foldersAbove, isBelow } from './tree.js';
import type { Version } from './version.js';

export interface Root {
  path: string;
  /** The files that declare it. */
  entries: string[];
  /** What is applied by hand. Objects that lead to their own folder need nothing else. */
  start: Kustomization | Document[];
}

interface Declaration {
  file: string;
  documents: Document[];
  /** The folders that it leads to. */
  folders: string[];
}

function declarationsAmong(files: readonly string[], version: Version): Declaration[] {
  return files.flatMap((file) => {
    if (!version.isManifest(file) || !version.signs.has(version.tree.text(file), 'declares')) return [];
    const documents = ifYaml(() => version.neededIn(file));
    const folders = documents.flatMap((document) => expanderOf(document)?.folders?.(document, version) ?? []);
    return documents.some((each) => expanderOf(each)?.folders) ? [{ file, documents, folders }] : [];
  });
}

/** A file below a folder that another leads to is no entry, even if the kustomization there leaves it out. */
function entriesAmong(declarations: Declaration[], version: Version): Declaration[] {
  const reach = memoize((folder: string) => {
    const kustomization = version.kustomizations.in(folder);
    return [folder, ...(kustomization ? new Build(version, kustomization).files : [])];
  });
  const leaders = new Map<string, Declaration[]>();
  for (const each of declarations)
    for (const path of new Set(each.folders.flatMap((folder) => reach(folder))))
      (leaders.get(path) ?? leaders.set(path, []).get(path)!).push(each);
  const leadersOf = ({ file }: Declaration) => [file, ...foldersAbove(file)].flatMap((path) => leaders.get(path) ?? []);
  return declarations.filter((each) => leadersOf(each).every((leader) => leadersOf(leader).includes(each)));
}

function declaresTwice(entries: Declaration[]): boolean {
  const names = [...new Set(entries)].flatMap(({ documents }) =>
    documents.filter(expanderOf).map(({ value }) => JSON.stringify([value.kind, namespaceIn(value), nameIn(value)])),
  );
  return new Set(names).size < names.length;
}

export function rootsAmong(files: readonly string[], version: Version): Root[] {
  const { kustomizations } = version;
  const entries = entriesAmong(declarationsAmong(files, version), version);
  if (entries.length === 0) return [];
  const overlaysWith = groupBy(
    kustomizations
      .overlaysAmong(files)
      .flatMap((overlay) => new Build(version, overlay).files.map((file) => ({ file, overlay }))),
    ({ file }) => `/${file}`,
  );
  const placed = entries.flatMap((entry) => {
    const { file, folders } = entry;
    const own = folders.find((folder) => isBelow(folder, file));
    if (own !== undefined) return [{ entry, path: own === '.' ? dirname(file) : own, isOwn: true }];
    const paths = overlaysWith[`/${file}`]?.map(({ overlay }) => overlay.folder);
    const beside = paths ? undefined : kustomizations.in(dirname(file));
    // A kustomization that lists others of its kind has left it out on purpose. Beside any other, it is applied by itself.
    if (beside && kustomizations.filesOf(beside).some((each) => version.signs.has(version.tree.text(each), 'declares')))
      return [];
    const isOwn = beside !== undefined;
    return (paths ?? [dirname(file)]).map((path) => ({ entry, path, isOwn }));
  });

  return Object.values(groupBy(placed, ({ path }) => `/${clusterFolderOf(path) ?? path}`)).flatMap((group) => {
    const folder = clusterFolderOf(group[0]!.path);
    const isOne =
      folder !== undefined &&
      isBelow(version.base, folder) &&
      !kustomizations.in(folder) &&
      !group.some(({ isOwn }) => isOwn) &&
      !declaresTwice(group.map(({ entry }) => entry));
    return Object.values(isOne ? [group] : groupBy(group, ({ path }) => `/${path}`)).map((members): Root => {
      const path = isOne ? folder : members[0]!.path;
      const declarations = members.map(({ entry }) => entry);
      const isLedTo = (file: string) =>
        declarations.some(({ folders }) => folders.some((each) => isBelow(each, join(path, file))));
      return {
        path,
        entries: declarations.map(({ file }) => file),
        start: members.some(({ isOwn }) => isOwn)
          ? declarations.flatMap(({ documents }) => documents)
          : kustomizations.forFolder(path, (file) => (isOne ? !isLedTo(file) : file === basename(file))),
      };
    });
  });
}
