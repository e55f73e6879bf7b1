/** Flux's Kustomization: a folder of the repository, with patches, components and variables. */
import { join } from 'node:path/posix';
import type { Document } from '../../input/documents.js';
import type { Expander } from '../destination.js';
import { listAt, objectAt, textAt, textsAt } from '../fields.js';
import { withSettings } from '../kustomize/kustomizations.js';
import { at } from '../origins.js';
import type { Version } from '../version.js';
import { substituted, variablesOf } from './flux-variables.js';

/** The path `.` exists in every repository, so it means this one only with the source that `flux bootstrap` makes. */
function folderOf(document: Document, version: Version): string | undefined {
  const isOwn = textAt(document.value, 'spec', 'sourceRef', 'name') === 'flux-system';
  return version.folderNamed(textAt(document.value, 'spec', 'path') ?? '.', document, isOwn);
}

export const fluxKustomization: Expander = {
  folders: (document, version) => [folderOf(document, version) ?? []].flat(),

  expand(document, home) {
    const { version } = home;
    const spec = objectAt(document.value, 'spec');
    const folder = folderOf(document, version);
    if (folder === undefined) return home.lack(at(document, 'spec', 'path'), spec);

    const components = textsAt(spec, 'components').filter(
      (path) => !spec.ignoreMissingComponents || version.tree.isFolder(join(folder, path)),
    );
    const { targetNamespace: namespace, namePrefix, nameSuffix } = spec;
    const settings = {
      namespace,
      namePrefix,
      nameSuffix,
      components,
      patches: listAt(spec, 'patches'),
      images: listAt(spec, 'images'),
    };
    const kustomization = withSettings(
      version.kustomizations.forFolder(folder),
      settings,
      at(document, 'spec', 'patches'),
    );
    const remote =
      textAt(spec, 'kubeConfig', 'secretRef', 'name') ?? textAt(spec, 'kubeConfig', 'configMapRef', 'name');
    return home.to(remote).include(kustomization, async (documents) => {
      if (!spec.postBuild) return documents;
      const variables = await variablesOf(document, home);
      return documents.map((each) => substituted(version, each, variables));
    });
  },
};
