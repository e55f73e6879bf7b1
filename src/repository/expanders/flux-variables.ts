/** The `postBuild` variables of a Flux Kustomization. One that has no value stays as it is written, and is unknown. */
import { stringify } from 'yaml';
import { parseDocuments, type Document, type Written } from '../../input/documents.js';
import { isUnknown } from '../../input/unknown.js';
import { isObject, type Path } from '../../values/json.js';
import type { Destination } from '../destination.js';
import { hashOf, listAt, namespaceIn, objectAt, textAt } from '../fields.js';
import { at, follow, ifYaml, valueAt } from '../origins.js';
import type { Version } from '../version.js';

export type Variables = Map<string, { text: string; written: Written }>;

const OPT_OUT = 'kustomize.toolkit.fluxcd.io/substitute';

/** `$$` is a dollar sign. The rest is `${NAME}`, with one of the shell's operators or none. */
const REFERENCE = /\$\$|\$\{([A-Za-z_]\w*)((?:[^{}]|\$\{\w+\})*)\}/g;

/** The keys of a ConfigMap or a Secret. */
export function dataOf(document: Document): Variables {
  const entries = ['data', 'stringData'].flatMap((field) =>
    Object.keys(objectAt(document.value, field)).map((key) => {
      const held = textAt(document.value, field, key) ?? '';
      const isEncoded = document.value.kind === 'Secret' && field === 'data' && !isUnknown(held);
      return [
        key,
        { text: isEncoded ? Buffer.from(held, 'base64').toString() : held, written: at(document, field, key) },
      ] as const;
    }),
  );
  return new Map(entries);
}

export const variablesAt = (document: Document, ...path: Path): Variables =>
  new Map(
    Object.keys(objectAt(document.value, ...path)).map((name) => [
      name,
      { text: textAt(document.value, ...path, name) ?? '', written: at(document, ...path, name) },
    ]),
  );

export async function variablesOf(document: Document, destination: Destination): Promise<Variables> {
  const sources = await Promise.all(
    listAt(document.value, 'spec', 'postBuild', 'substituteFrom').map((source) =>
      destination.findAsBuilt(
        { kind: textAt(source, 'kind'), name: textAt(source, 'name'), namespace: namespaceIn(document.value) },
        document,
      ),
    ),
  );
  return new Map([
    ...sources.flatMap((source) => (source ? [...dataOf(source)] : [])),
    ...variablesAt(document, 'spec', 'postBuild', 'substitute'),
    ...destination.variables,
  ]);
}

function expand(text: string, variables: Variables): string {
  return text.replace(REFERENCE, (whole, name: string | undefined, operator: string) => {
    if (name === undefined) return '$';
    const value = variables.get(name)?.text.replaceAll('\n', '');
    // The mark changes with the ciphertext, so that a change to an encrypted variable is seen.
    if (value?.startsWith('ENC[')) return `\${${name}@${hashOf(value).slice(0, 8)}}`;
    const [, fallback] = /^(?::?=|:-)(.*)/.exec(operator) ?? [];
    if (fallback !== undefined) return value || expand(fallback, variables);
    return value === undefined ? whole : (applied(operator, value) ?? whole);
  });
}

/** Undefined for an operator that is not understood. */
function applied(operator: string, value: string): string | undefined {
  const [slice, start, length] = /^:(\d+)(?::(\d+))?$/.exec(operator) ?? [];
  if (slice) return value.slice(Number(start), length ? Number(start) + Number(length) : undefined);
  const [replaces, all, from = '', to = ''] = /^\/(\/?)([^/#%*][^/*]*)\/(.*)$/.exec(operator) ?? [];
  if (replaces) return all ? value.replaceAll(from, () => to) : value.replace(from, () => to);
  return new Map([
    ['', value],
    ['^^', value.toUpperCase()],
    [',,', value.toLowerCase()],
  ]).get(operator);
}

/** Flux substitutes in the text of each object, so a variable can give a number or a list. */
export function substituted(version: Version, document: Document, variables: Variables): Document {
  const isOptedOut = ['labels', 'annotations'].some(
    (key) => textAt(document.value, 'metadata', key, OPT_OUT) === 'disabled',
  );
  if (isOptedOut || !JSON.stringify(document.value).includes('${')) return document;
  const text = expand(stringify(document.value, { version: '1.1', lineWidth: 0 }), variables);
  const [result = document] = ifYaml(() => parseDocuments(document.file, text));

  function writtenAt(path: Path): Written | undefined {
    // A variable can stand for a whole list or map.
    const written = path.slice(
      0,
      path.findLastIndex((_, depth) => valueAt(document.value, path.slice(0, depth + 1)) !== undefined) + 1,
    );
    const held = valueAt(document.value, written);
    const reference = follow({ document, path });
    const definitions = [...(isObject(held) ? '' : JSON.stringify(held ?? '')).matchAll(REFERENCE)].flatMap(
      ([, name = '']) => follow(variables.get(name)?.written) ?? [],
    );
    const places = [...definitions, ...(reference ? [reference] : [])];
    return places.find((place) => version.hasChanged(place.document)) ?? places[0];
  }
  return { ...result, hasVariables: true, writtenAt };
}
