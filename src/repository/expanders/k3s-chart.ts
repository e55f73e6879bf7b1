/** The HelmChart of k3s and RKE2, and the HelmChartConfig that adds values to one, which may come with the distribution. */
import type { Document } from '../../input/documents.js';
import type { Expander } from '../destination.js';
import { nameIn, namespaceIn, objectAt, textAt } from '../fields.js';
import { chartAt, type PublishedChart } from '../helm/chart-store.js';
import { layerOfSetting, layersAt } from '../helm/values.js';
import { at } from '../origins.js';

/** A distribution may number all its builds as pre-releases, which Helm's "latest" leaves out. */
const ANY_VERSION = '>=0.0.0-0';

function chartOf({ value }: Document): PublishedChart {
  const [name = nameIn(value), version, repository] = ['chart', 'version', 'repo'].map((key) =>
    textAt(value, 'spec', key),
  );
  const [, archived, itsVersion] = /([\w.-]+?)-(v?\d+\.\d+\.\d[\w.+-]*)\.tgz$/.exec(name) ?? [];
  if (archived) return { name: archived, version: itsVersion };
  return name.startsWith('oci://') ? chartAt(name, version) : { name: chartAt(name).name, version, repository };
}

export const k3sChart: Expander = {
  async expand(document, destination) {
    const { value } = document;
    const isConfig = value.kind === 'HelmChartConfig';
    const identity = { name: nameIn(value), namespace: namespaceIn(value) };
    const partner = await destination.find({ ...identity, kind: isConfig ? 'HelmChart' : 'HelmChartConfig' }, document);
    if (isConfig && partner) return undefined;
    // When this object is added or removed, there is no other version to compare with.
    if (isConfig && destination.version.signs.isGuardedChart(identity.name))
      destination.lack(
        at(document, 'spec'),
        identity.name,
        'the values that hold without it come with the distribution',
      );
    const settings = Object.keys(objectAt(value, 'spec', 'set')).map((name) => {
      const text = textAt(value, 'spec', 'set', name) ?? '';
      const isString = typeof objectAt(value, 'spec', 'set')[name] === 'string' && !/^(true|false|null)$/i.test(text);
      return layerOfSetting(name, text, at(document, 'spec', 'set', name), isString);
    });
    const layers = [document, ...(partner ? [partner] : [])].flatMap((each) =>
      ['valuesContent', 'values'].flatMap((key) => layersAt(at(each, 'spec', key))),
    );
    return destination.install({
      name: identity.name,
      namespace: textAt(value, 'spec', 'targetNamespace') ?? identity.namespace,
      chart: isConfig ? { name: identity.name, version: ANY_VERSION } : chartOf(document),
      layers: [...layers, ...settings],
      declared: at(document, 'metadata', 'name'),
      versionAt: isConfig ? undefined : at(document, 'spec', 'version'),
    });
  },
};
