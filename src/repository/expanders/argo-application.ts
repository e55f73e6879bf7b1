/** Argo CD's Application: each source is a published chart, or a chart, a kustomization or manifests in the repository. */
import { basename, join } from 'node:path/posix';
import picomatch from 'picomatch';
import type { Document, Written } from '../../input/documents.js';
import { getPath, type Json } from '../../values/json.js';
import type { Destination, Expander } from '../destination.js';
import { CHART_FILE } from '../../input/paths.js';
import { listAt, nameIn, objectAt, textAt, textsAt } from '../fields.js';
import { chartAt, type PublishedChart } from '../helm/chart-store.js';
import { LocalChart } from '../helm/local-chart.js';
import type { ReleaseSpec } from '../helm/release.js';
import { layerInTree, layerOfSetting, layersAt } from '../helm/values.js';
import { withSettings } from '../kustomize/kustomizations.js';
import { inNamespace } from '../namespaces.js';
import { at, below } from '../origins.js';
import type { Version } from '../version.js';

interface Source {
  value: Json | undefined;
  written: Written;
}

const OWN_CLUSTER = /^(in-cluster|kubernetes\.default(\.svc.*)?)$|\{\{/;

function sourcesOf(document: Document): Source[] {
  const several = listAt(document.value, 'spec', 'sources').map((_, index) => at(document, 'spec', 'sources', index));
  const all = several.length > 0 ? several : [at(document, 'spec', 'source')];
  return all.map((written) => ({ written, value: getPath(document.value, written.path) }));
}

function publishedChartOf({ value }: Source): PublishedChart | undefined {
  const [name, url = '', version] = ['chart', 'repoURL', 'targetRevision'].map((key) => textAt(value, key));
  // A registry is written with no scheme.
  if (name) return { name, version, repository: url.includes('://') ? url : `oci://${url}` };
  return url.startsWith('oci://') ? chartAt(url, version) : undefined;
}

/** The path `.` exists in every repository, so it means this one only if the source is one of its git remotes. */
function folderOf(source: Source, version: Version): string | undefined {
  const path = textAt(source.value, 'path');
  if (path === undefined || publishedChartOf(source)) return undefined;
  return version.folderNamed(path, source.written.document, version.isOwnUrl(textAt(source.value, 'repoURL') ?? ''));
}

/** Undefined for the cluster that Argo CD runs in. */
function clusterOf({ value }: Document): string | undefined {
  const server = textAt(value, 'spec', 'destination', 'server')?.replace(/^\w+:\/\/([^/]*@)?|(:443)?\/*$/g, '');
  const name = textAt(value, 'spec', 'destination', 'name') ?? server;
  return name && !OWN_CLUSTER.test(name) ? name : undefined;
}

function releaseOf(source: Source, chart: PublishedChart | LocalChart, version: Version): ReleaseSpec {
  const { document } = source.written;
  const [helm, place] = [objectAt(source.value, 'helm'), below(source.written, 'helm')];
  function fileNamed(name: string): string | undefined {
    const [, fromTop] = /^(?:\$[^/]+)?\/(.*)/.exec(name) ?? [];
    if (fromTop !== undefined) return version.fileNamed(fromTop, document);
    return chart instanceof LocalChart && version.tree.isFile(join(chart.folder, name))
      ? join(chart.folder, name)
      : undefined;
  }
  // A published chart has a values.yaml of its own, which helm reads anyway.
  const names = textsAt(helm, 'valueFiles').filter((name) => name !== 'values.yaml' || chart instanceof LocalChart);
  const missing = names.find((name) => !fileNamed(name) && (!helm.ignoreMissingValueFiles || name.includes('{{')));
  const parameters = listAt(helm, 'parameters').map((each, index) => {
    const written = below(place, 'parameters', index, 'value');
    return layerOfSetting(
      textAt(each, 'name') ?? '',
      textAt(each, 'value') ?? '',
      written,
      !!getPath(each, ['forceString']),
    );
  });
  const fileParameters = listAt(helm, 'fileParameters').map((each, index) => {
    const text = version.tree.text(fileNamed(textAt(each, 'path') ?? '') ?? '');
    return layerOfSetting(textAt(each, 'name') ?? '', text, below(place, 'fileParameters', index), true);
  });
  return {
    name: textAt(helm, 'releaseName') ?? nameIn(document.value).replace(/\{\{.*?\}\}/g, 'any'),
    namespace: textAt(helm, 'namespace') ?? textAt(document.value, 'spec', 'destination', 'namespace'),
    chart,
    layers: [
      ...names.flatMap((name) => fileNamed(name) ?? []).map((file) => layerInTree(version, file)),
      ...layersAt(below(place, helm.valuesObject ? 'valuesObject' : 'values')),
      ...parameters,
      ...fileParameters,
    ],
    declared: source.written,
    versionAt: below(source.written, 'targetRevision'),
    fault: missing && `the repository has no values file ${missing}`,
  };
}

/** Whether a file of a folder of manifests is applied. */
function chooserOf({ value }: Source): (file: string) => boolean {
  const [include = '**', exclude] = ['include', 'exclude'].map((key) => textAt(value, 'directory', key));
  const matches = (file: string, glob: string) => picomatch.isMatch(file, glob, { bash: true });
  return (file) =>
    (getPath(value, ['directory', 'recurse']) === true || file === basename(file)) &&
    matches(file, include) &&
    !(exclude && matches(file, exclude));
}

async function expandSource(source: Source, destination: Destination): Promise<void> {
  const { version } = destination;
  const published = publishedChartOf(source);
  if (published) return destination.install(releaseOf(source, published, version));
  const folder = folderOf(source, version);
  if (folder === undefined)
    return textAt(source.value, 'path') ? destination.lack(below(source.written, 'path'), source.value) : undefined;

  // A plugin is not run. Most only add a flag to kustomize or helm, so the folder says which tool it is for.
  if (!version.kustomizations.in(folder) && version.tree.isFile(join(folder, CHART_FILE)))
    return destination.install(releaseOf(source, new LocalChart(version, folder), version));
  const { namespace, namePrefix, nameSuffix, components, patches } = objectAt(source.value, 'kustomize');
  const kustomization = withSettings(
    version.kustomizations.forFolder(folder, chooserOf(source)),
    { namespace, namePrefix, nameSuffix, components, patches },
    below(source.written, 'kustomize', 'patches'),
  );
  const target = textAt(source.written.document.value, 'spec', 'destination', 'namespace');
  return destination.include(kustomization, (documents) => Promise.resolve(inNamespace(documents, target)));
}

export const argoApplication: Expander = {
  folders: (document, version) => sourcesOf(document).flatMap((source) => folderOf(source, version) ?? []),

  async expand(document, home) {
    const destination = home.to(clusterOf(document));
    await Promise.all(sourcesOf(document).map((source) => expandSource(source, destination)));
  },
};
