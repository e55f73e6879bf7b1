/** The Kubernetes API's kinds and fields, from the official client's generated code. The build stores them for `lint`. */
import * as client from '@kubernetes/client-node';
import type { KubernetesSchemas } from '../src/rulebook/lints/schemas.js';

const exported = client as unknown as Record<
  string,
  { prototype?: object; attributeTypeMap?: { baseName: string; type: string }[] }
>;

export function kubernetesSchemas(): KubernetesSchemas {
  const schemas: KubernetesSchemas = { kinds: [], models: {} };
  for (const [name, { prototype, attributeTypeMap }] of Object.entries(exported)) {
    if (attributeTypeMap)
      schemas.models[name] = Object.fromEntries(attributeTypeMap.map(({ baseName, type }) => [baseName, type]));
    const [, group, version] = /^(\w+?)(V\d\w*)Api$/.exec(name) ?? [];
    for (const method of version ? Object.getOwnPropertyNames(prototype) : []) {
      const [, namespaced, kind] = /^create(Namespaced)?(\w+)$/.exec(method) ?? [];
      const model = [`${group}${version}${kind}`, `${version}${kind}`].find((each) => each in exported);
      if (model)
        schemas.kinds.push({
          group: group!.toLowerCase(),
          version: version!.toLowerCase(),
          kind: kind!,
          namespaced: !!namespaced,
          model,
        });
    }
  }
  return schemas;
}
