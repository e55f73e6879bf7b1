/** Most changes are far from the network. This finds that out without a build, and says "maybe" whenever it is in doubt. */
import { basename, dirname, join } from 'node:path/posix';

import { CHART_FILE, EXTENSION, isFolderFile, isKustomizationFile } from '../input/paths.js';
import { relevantPartOf, type Sorting } from '../input/units.js';
import { headerOf } from '../input/wanted.js';
import { equal } from '../values/edits.js';

import { ifYaml } from './origins.js';
import { Build } from './kustomize/build.js';
import { entriesOf, RESOURCE_KEYS } from './kustomize/kustomizations.js';
import { SETTINGS_FILE } from './settings.js';
import { foldersAbove, isBelow } from './tree.js';
import type { Version } from './version.js';

export function mayReachNetwork(file: string, version: Version, sorting: Sorting): boolean {
  const { tree, signs } = version;
  const resolved = tree.resolve(file);
  if (resolved === undefined) return false;
  if (resolved !== file || tree.isFolder(file) || isFolderFile(file) || basename(file) === SETTINGS_FILE) return true;
  if (foldersAbove(file).some((folder) => tree.isFile(join(folder, CHART_FILE)))) return true;

  const marked = signs.in(tree.text(file));
  const isProse = /\.md$/i.test(file);
  // The tag of an OCI source is what an update bot changes most.
  const isUnrelatedSource = (part: string) =>
    headerOf(part).kind === 'OCIRepository' &&
    !signs.namesProvider(part) &&
    !signs.wanted.isEmbeddedIn(part) &&
    !isNamedByRelease(part, version);
  if (
    !isProse &&
    (signs.namesProvider(file) ||
      signs.wanted.isBarePath(file) ||
      marked.some(({ part, sign }) => sign !== 'read' && !isUnrelatedSource(part)))
  )
    return true;

  if (
    !isProse &&
    marked.some(({ sign }) => sign === 'read') &&
    !equal(readIn(file, version, sorting), readIn(file, version.other!, sorting))
  )
    return true;

  const files = version.yamlFiles();
  if ([...tree.linked].some((target) => isBelow(target, file))) return true;
  if (files.filter(isKustomizationFile).some((each) => isInputOf(each, file, version))) return true;
  if (version.isManifest(file)) return false;
  // An application can name a file of values, and an ApplicationSet can find one by a pattern.
  const usesIt = (text: string) =>
    text.includes(basename(file)) || (EXTENSION.test(file) && text.includes('ApplicationSet'));
  return files.some((each) => usesIt(tree.text(each)) && signs.has(tree.text(each), 'declares', 'network'));
}

const readIn = (file: string, version: Version, sorting: Sorting) =>
  ifYaml(() => version.neededIn(file)).map(({ value }) => relevantPartOf(value, sorting));

function isNamedByRelease(source: string, version: Version): boolean {
  const [, name = ''] = /\bname: +["']?([\w.-]+)/.exec(source) ?? [];
  return [...version.filesHolding({ kind: 'HelmRelease', name })].some((file) =>
    version.signs.has(version.tree.text(file), 'network'),
  );
}

/** Whether a kustomization takes more from a file than its own objects: a patch, values, or a field to copy. */
function isInputOf(kustomizationFile: string, file: string, version: Version): boolean {
  const text = version.tree.text(kustomizationFile);
  const copies = /^(replacements|vars|transformers|generators):/im.test(text);
  if (!copies && !(text.includes(basename(file)) && /patch|generator|helm|config(?!\.k8s)|crds|openapi/i.test(text)))
    return false;
  const kustomization = version.kustomizations.in(dirname(kustomizationFile))!;
  if (copies && new Build(version, kustomization).files.includes(file)) return true;
  const isResource = entriesOf(kustomization, RESOURCE_KEYS).some(
    (entry) => join(kustomization.folder, entry) === file,
  );
  return !isResource && version.kustomizations.filesOf(kustomization).includes(file);
}
