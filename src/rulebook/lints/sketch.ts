/** What a template says without being rendered: every branch is taken, and every loop runs once. */
import type { Definition, Deploy, TemplateNode, Term } from '../../language/program.js';
import type { Site } from '../../language/source.js';
import { isObject, type Json } from '../../values/json.js';

export type Sketch = { site: Site } & (
  | { is: 'value'; value: string | number | boolean | null }
  | { is: 'computed'; type: Term['type'] }
  | { is: 'list'; items: Sketch[] }
  /** A key has a sketch for each branch. An `open` map may have other keys too. */
  | { is: 'map'; entries: Map<string, Sketch[]>; open: boolean }
);

export const documentsOf = ({ documents }: Deploy, definitions: Definition[]): Sketch[] =>
  documents.flatMap(({ node, site }) =>
    spliced(sketchesOf(node, site, definitions)).map((each) => ({ ...each, site })),
  );

const spliced = (sketches: Sketch[]) => sketches.flatMap((each) => (each.is === 'list' ? each.items : [each]));

function sketchesOf(node: TemplateNode, site: Site, definitions: Definition[]): Sketch[] {
  const inner = (child: TemplateNode) => sketchesOf(child, site, definitions);
  switch (node.kind) {
    case 'term': {
      const { term } = node;
      const named = term.op === 'definition' && definitions[term.index]!.body;
      if (named && named.op === 'value' && typeof named.value === 'string') return [ofConstant(named.value, term.site)];
      return [
        term.op === 'value'
          ? ofConstant(term.value ?? null, term.site)
          : { is: 'computed', type: term.type, site: term.site },
      ];
    }
    case 'if':
      return [node.then, ...(node.else ? [node.else] : [])].flatMap(inner);
    case 'list':
    case 'for':
      return [{ is: 'list', items: spliced((node.kind === 'for' ? [node.body] : node.items).flatMap(inner)), site }];
    case 'map': {
      const entries = node.entries.flatMap(([key, value]) =>
        key.op === 'value' ? [[key.value as string, sketchesOf(value, key.site, definitions)] as const] : [],
      );
      const first = node.entries[0]?.[0].site ?? site;
      return [{ is: 'map', entries: new Map(entries), open: entries.length < node.entries.length, site: first }];
    }
    case 'merge':
      return node.parts.map(inner).reduce(overlaid);
  }
}

function ofConstant(value: Json, site: Site): Sketch {
  if (Array.isArray(value)) return { is: 'list', items: value.map((item) => ofConstant(item, site)), site };
  if (!isObject(value)) return { is: 'value', value, site };
  const entries = Object.entries(value).map(([key, child]): [string, Sketch[]] => [
    key,
    [ofConstant(child ?? null, site)],
  ]);
  return { is: 'map', entries: new Map(entries), open: false, site };
}

function overlaid(below: Sketch[], above: Sketch[]): Sketch[] {
  const [base] = below;
  if (base?.is !== 'map') return base?.is === 'value' || base?.is === 'computed' ? above : [...below, ...above];
  return above.map((top) => {
    if (top.is !== 'map') return { ...base, open: true };
    const merged = [...top.entries].map(([key, value]) => [key, overlaid(base.entries.get(key) ?? [], value)] as const);
    return { ...top, entries: new Map([...base.entries, ...merged]), open: base.open || top.open };
  });
}

/** Undefined where the path is surely absent. */
export function sketchAt(sketch: Sketch | undefined, ...[key, ...rest]: string[]): Sketch | undefined {
  if (key === undefined || sketch?.is === 'computed') return sketch;
  if (sketch?.is !== 'map') return undefined;
  const [child] = sketch.entries.get(key) ?? [];
  return !child && sketch.open ? { is: 'computed', type: 'any', site: sketch.site } : sketchAt(child, ...rest);
}

/** With null for each value that is computed. */
export function jsonOf(sketch: Sketch | undefined): Json {
  if (sketch?.is === 'list') return sketch.items.map(jsonOf);
  if (sketch?.is === 'map')
    return Object.fromEntries([...sketch.entries].map(([key, [first]]) => [key, jsonOf(first)]));
  return sketch?.is === 'value' ? sketch.value : null;
}
