/** Operands read their files only at start, so a pod template carries a digest of the rendered ConfigMaps that it uses. */
import { getKey, getPath, isObject, setPath, type Json } from '../values/json.js';
import { identify, WORKLOADS, type Manifest } from './manifest.js';

const CONFIG_HASH = 'netrule.io/config-hash';

/** The fields of a pod that name a ConfigMap. */
export const CONFIG_MAP_KEYS = ['configMap', 'configMapRef', 'configMapKeyRef'];

function* configMapsIn(node: Json | undefined): Generator<string> {
  if (typeof node !== 'object' || node === null) return;
  for (const [key, child] of Object.entries(node)) {
    const name = getKey(child, 'name');
    if (CONFIG_MAP_KEYS.includes(key) && typeof name === 'string') yield name;
    else yield* configMapsIn(child);
  }
}

export function addConfigHashes(objects: ReadonlyMap<string, { object: Manifest }>): void {
  for (const { object } of objects.values()) {
    const pod = getPath(object, ['spec', 'template', 'spec']);
    if (!WORKLOADS.includes(object.kind) || !isObject(pod)) continue;
    const { namespace } = object.metadata;
    const used = [...new Set(configMapsIn(pod))].sort().flatMap((name) => {
      const configMap = objects.get(
        identify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace } }),
      )?.object;
      return configMap ? [[name, configMap.data, configMap.binaryData]] : [];
    });
    if (used.length === 0) continue;
    const digest = process
      .getBuiltinModule('node:crypto')
      .createHash('sha256')
      .update(JSON.stringify(used))
      .digest('hex')
      .slice(0, 16);
    setPath(object, ['spec', 'template', 'metadata', 'annotations', CONFIG_HASH], digest);
  }
}
