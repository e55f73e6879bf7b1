/** Flux's HelmRelease. Its chart and its values can be in other objects of the cluster. */
import { basename } from 'node:path/posix';
import type { Document, Written } from '../../input/documents.js';
import { getPath, type Json, type Path } from '../../values/json.js';
import type { Destination, Expander } from '../destination.js';
import { listAt, nameIn, namespaceIn, textAt } from '../fields.js';
import { chartAt } from '../helm/chart-store.js';
import { LocalChart } from '../helm/local-chart.js';
import type { ReleaseSpec } from '../helm/release.js';
import { layerInTree, layerOfSetting, layersAt, type Layer } from '../helm/values.js';
import { Build } from '../kustomize/build.js';
import { at } from '../origins.js';
import { dataOf } from './flux-variables.js';

type Source = Pick<ReleaseSpec, 'chart' | 'versionAt' | 'fault'>;

const findNamed = (destination: Destination, from: Document, reference: Json | undefined) =>
  destination.find(
    {
      kind: textAt(reference, 'kind'),
      name: textAt(reference, 'name'),
      namespace: textAt(reference, 'namespace') ?? namespaceIn(from.value),
    },
    from,
  );

/** `path` leads to the fields of a HelmChart. */
async function chartIn(destination: Destination, document: Document, path: Path): Promise<Source & { files: Layer[] }> {
  const { version } = destination;
  const spec = getPath(document.value, path);
  const [name = '', wanted] = [textAt(spec, 'chart'), textAt(spec, 'version')];
  if (textAt(spec, 'sourceRef', 'kind') === 'HelmRepository') {
    const source = await findNamed(destination, document, getPath(spec, ['sourceRef']));
    const [repository, insecure] = [
      textAt(source?.value, 'spec', 'url'),
      getPath(source?.value, ['spec', 'insecure']) === true,
    ];
    return {
      chart: { name, version: wanted, repository, insecure },
      versionAt: at(document, ...path, 'version'),
      files: [],
    };
  }
  const folder = version.folderNamed(name, document, false);
  if (folder === undefined) {
    const source = await findNamed(destination, document, getPath(spec, ['sourceRef']));
    const revision = Object.values(getPath(source?.value, ['spec', 'ref']) ?? {}).join();
    return {
      chart: { name: basename(name), version: revision },
      fault: 'its chart is in another git repository',
      files: [],
    };
  }
  const files = listAt(spec, 'valuesFiles').flatMap((file) => version.fileNamed(textAt(file) ?? '', document) ?? []);
  return { chart: new LocalChart(version, folder), files: files.map((file) => layerInTree(version, file)) };
}

async function sourceOf(destination: Destination, document: Document): Promise<Source & { files?: Layer[] }> {
  const reference = getPath(document.value, ['spec', 'chartRef']);
  if (!reference) return chartIn(destination, document, ['spec', 'chart', 'spec']);
  const source = await findNamed(destination, document, reference);
  const name = textAt(reference, 'name') ?? '';
  if (!source) return { chart: { name }, fault: `its source ${name} is not in the repository` };
  if (source.value.kind !== 'OCIRepository') return chartIn(destination, source, ['spec']);
  const key = ['semver', 'tag'].find((each) => textAt(source.value, 'spec', 'ref', each)) ?? 'tag';
  // A tag cannot hold the + of a version, and can be followed by a digest.
  const wanted = textAt(source.value, 'spec', 'ref', key)?.replace(/@.*/, '').replace('_', '+');
  const chart = chartAt(textAt(source.value, 'spec', 'url') ?? '', wanted === 'latest' ? undefined : wanted);
  const isByDigest = wanted === undefined && textAt(source.value, 'spec', 'ref', 'digest');
  return {
    chart: { ...chart, insecure: getPath(source.value, ['spec', 'insecure']) === true },
    versionAt: at(source, 'spec', 'ref', key),
    fault: isByDigest ? `its source gives only the digest ${isByDigest}; add the tag` : undefined,
  };
}

async function valuesFrom(
  destination: Destination,
  document: Document,
): Promise<Required<Pick<ReleaseSpec, 'layers' | 'unread'>>> {
  const layers: Layer[] = [];
  const unread: ReleaseSpec['unread'] = [];
  for (const reference of listAt(document.value, 'spec', 'valuesFrom')) {
    const source = await findNamed(destination, document, reference);
    const held = source && dataOf(source).get(textAt(reference, 'valuesKey') ?? 'values.yaml');
    const target = textAt(reference, 'targetPath');
    if (held && !held.text.startsWith('ENC['))
      layers.push(...(target ? [settingOf(target, held)] : layersAt(held.written, held.text)));
    else if (held ?? !getPath(reference, ['optional']))
      unread.push({ what: `the ${textAt(reference, 'kind')} ${textAt(reference, 'name')}`, content: held?.text });
  }
  return { layers, unread };
}

function settingOf(target: string, { text, written }: { text: string; written: Written }): Layer {
  const [isQuoted, , inner = text] = /^(["'])(.*)\1$/s.exec(text) ?? [];
  return layerOfSetting(target, inner, written, isQuoted !== undefined);
}

function postRenderersOf({ version, site }: Destination, document: Document): ReleaseSpec['finish'] {
  const renderers = listAt(document.value, 'spec', 'postRenderers');
  const patches = renderers.flatMap((each) => listAt(each, 'kustomize', 'patches'));
  const images = renderers.flatMap((each) => listAt(each, 'kustomize', 'images'));
  if (patches.length + images.length === 0) return undefined;
  const addedPatches = at(document, 'spec', 'postRenderers', 0, 'kustomize', 'patches');
  const kustomization = { folder: '.', file: version.pathOf(document), value: { patches, images }, addedPatches };
  return { settings: renderers, run: (objects) => new Build(version, { ...kustomization, objects }, site).run() };
}

export const fluxRelease: Expander = {
  async expand(document, destination) {
    const { value } = document;
    const { files = [], ...source } = await sourceOf(destination, document);
    const inline = layersAt(at(document, 'spec', 'values'));
    const target = textAt(value, 'spec', 'targetNamespace');
    const spec: ReleaseSpec = {
      ...source,
      name: textAt(value, 'spec', 'releaseName') ?? [target, nameIn(value)].filter(Boolean).join('-'),
      namespace: target ?? namespaceIn(value),
      declared: at(document, 'metadata', 'name'),
      layers: inline,
      finish: postRenderersOf(destination, document),
    };
    // Looking for the values of an unrelated release could start a build.
    if (!destination.release(spec).matters()) return undefined;
    const { layers, unread } = await valuesFrom(destination, document);
    const remote = textAt(value, 'spec', 'kubeConfig', 'secretRef', 'name');
    return destination.to(remote).install({ ...spec, unread, layers: [...files, ...layers, ...inline] });
  },
};
