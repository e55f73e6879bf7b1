/** The Kubernetes API's kinds and fields, from the official client's generated code. The build stores them for `lint`. */
import * as client from '@kubernetes/client-node';
import type { KubernetesSchemas } from '../src/rulebook/api-kinds.js';

const exported = client as unknown as Record<string, { attributeTypeMap?: { baseName: string; type: string }[] }>;

/** The client knows a kind's group and plural only as the URL in the code that creates one. */
const URL_OF_KIND = /localVarPath = '\/apis?\/(?:([\w.-]+)\/)?(v\w+)\/(namespaces\/\{namespace\}\/)?(\w+)'/;

export async function kubernetesSchemas(): Promise<KubernetesSchemas> {
  const schemas: KubernetesSchemas = { kinds: [], models: {} };
  for (const [name, { attributeTypeMap }] of Object.entries(exported)) {
    if (attributeTypeMap)
      schemas.models[name] = Object.fromEntries(attributeTypeMap.map(({ baseName, type }) => [baseName, type]));
    const [, api, prefix] = /^(\w+?(V\d\w*))Api$/.exec(name) ?? [];
    if (!api) continue;
    const file = (await import(`@kubernetes/client-node/dist/gen/apis/${name}.js`)) as Record<
      string,
      { prototype: object }
    >;
    for (const [method, { value }] of Object.entries(
      Object.getOwnPropertyDescriptors(file[`${name}RequestFactory`]!.prototype),
    )) {
      const kind = /^create(?:Namespaced)?(\w+)$/.exec(method)?.[1];
      const model = [`${api}${kind}`, `${prefix}${kind}`].find((each) => each in exported);
      const [, group = '', version, namespaced, plural] = URL_OF_KIND.exec(String(value)) ?? [];
      if (kind && model && version && plural)
        schemas.kinds.push({ group, version, kind, plural, namespaced: !!namespaced, model });
    }
  }
  return schemas;
}
