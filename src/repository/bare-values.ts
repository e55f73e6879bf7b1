/** `--chart`: the named files are values for a chart. */

import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { NamedFile } from '../input/paths.js';
import { InputError } from '../input/text.js';
import { unitOf, type Sorting, type Unit } from '../input/units.js';
import { LocalChart } from './helm/local-chart.js';
import { Release } from './helm/release.js';
import { layerOfFile } from './helm/values.js';
import type { Version } from './version.js';

export interface ValuesFor {
  chart: string;
  /** Under git: the chart's path in the repository, where each version has its own. */
  inTree?: string;
}

export async function unitOfValues(
  { chart, inTree }: ValuesFor,
  files: readonly NamedFile[],
  version: Version,
  sorting: Sorting,
): Promise<Unit[]> {
  const [last] = files.slice(-1);
  if (!last) return [];
  if (!existsSync(chart))
    throw new InputError(chart, 'there is no such chart; --chart takes its folder or its archive');
  const { documents, gaps } = await new Release(
    version,
    {
      name: basename(resolve(chart))
        .replace(/-v?\d.*|\.tgz$/, '')
        .toLowerCase()
        .replace(/[^a-z\d]+/g, '-'),
      chart: inTree !== undefined && version.tree.isFolder(inTree) ? new LocalChart(version, inTree) : resolve(chart),
      layers: files.map(({ path, documents: [document] }) => layerOfFile(path, document?.text ?? '')),
      declared: last.path,
    },
    '',
  ).render();
  return [
    {
      ...unitOf({ type: 'file', path: last.path, key: [] }, documents, sorting),
      gaps,
    },
  ];
}
