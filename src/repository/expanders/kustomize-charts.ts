/** kustomize's `helmCharts`. netrule runs helm itself, so that kustomize fetches nothing and runs no program. */
import { join } from 'node:path/posix';
import { CHART_FILE } from '../../input/paths.js';
import { listAt, textAt, textsAt } from '../fields.js';
import { LocalChart } from '../helm/local-chart.js';
import type { ReleaseSpec } from '../helm/release.js';
import { layerInTree, layersAt } from '../helm/values.js';
import type { Kustomization } from '../kustomize/kustomizations.js';
import { at } from '../origins.js';
import type { Version } from '../version.js';

export function releasesIn({ document, value, folder }: Kustomization, version: Version): ReleaseSpec[] {
  const { tree } = version;
  const home = join(folder, textAt(value, 'helmGlobals', 'chartHome') ?? 'charts');
  return listAt(value, 'helmCharts').map((entry, index) => {
    const place = (key: string) => at(document!, 'helmCharts', index, key);
    const [name = '', wanted, repository] = ['name', 'version', 'repo'].map((key) => textAt(entry, key));
    const local = join(home, wanted && repository ? `${name}-${wanted}` : '', name);
    const paths = [textAt(entry, 'valuesFile'), ...textsAt(entry, 'additionalValuesFiles')];
    const [first = [], ...further] = paths.map((path) => (path ? [layerInTree(version, join(folder, path))] : []));
    const inline = layersAt(place('valuesInline'));
    const merge = inline.length > 0 && textAt(entry, 'valuesMerge');
    const layers = merge === 'replace' ? inline : merge === 'merge' ? [...inline, ...first] : [...first, ...inline];
    const missing = paths.find((path) => path && !tree.isFile(join(folder, path)));
    return {
      name: textAt(entry, 'releaseName') ?? 'release-name',
      namespace: textAt(entry, 'namespace') ?? textAt(value, 'namespace') ?? 'default',
      isTemplateOnly: true,
      chart: tree.isFile(join(local, CHART_FILE))
        ? new LocalChart(version, local)
        : { name, version: wanted, repository },
      layers: [...layers, ...further.flat()],
      declared: place('name'),
      versionAt: place('version'),
      fault: missing && `the repository has no values file ${missing}`,
    };
  });
}
