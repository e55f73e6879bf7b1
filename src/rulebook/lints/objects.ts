/** Finds in a template what the API server would refuse, or drop in silence. */
import escapeRegExp from 'lodash/escapeRegExp.js';
import type { Reporter } from '../../language/diagnostics.js';
import type { Deploy, Resource } from '../../language/program.js';
import type { Site } from '../../language/source.js';
import { apiVersionOf } from '../../engine/rules.js';
import { groupOf } from '../../values/api-version.js';
import { nearest } from '../../values/spelling.js';
import { kubernetesKinds, type ApiKind, type ApiSchema } from '../api-kinds.js';
import { podFaults } from './pod-spec.js';
import { jsonOf, sketchAt, type Sketch } from './sketch.js';

/** The schemas call a quantity a string, and the API server takes a number for one too. */
const QUANTITIES = ['limits', 'requests', 'hard', 'overhead', 'sizeLimit', 'divisor', 'capacity'];
const DNS_LABEL = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;
const NOUNS = { string: 'a string', number: 'a number', boolean: 'true or false', list: 'a list', map: 'a mapping' };
type Shape = keyof typeof NOUNS;
const SHAPES: Record<string, Shape> = {
  string: 'string',
  integer: 'number',
  boolean: 'boolean',
  array: 'list',
  object: 'map',
};

export class ObjectLint {
  constructor(private readonly reporter: Reporter) {}

  /** The objects of a namespaced resource go into its own namespace. */
  check(deploy: Deploy, objects: Sketch[], { namespaced }: Resource): void {
    for (const object of objects.filter(({ is }) => is !== 'computed')) {
      const missing = [['apiVersion'], ['kind'], ['metadata', 'name']].find((path) => !sketchAt(object, ...path));
      if (missing) this.warn(object.site, `this object has no ${missing.join('.')}`, 'add it');
      const known = missing ? undefined : this.kindOf(object);
      if (!known) continue;
      this.value(object, known.schema, known.kind);
      if (known.namespaced && !namespaced && !sketchAt(object, 'metadata', 'namespace'))
        this.warn(this.near(object.site, 'metadata'), `this ${known.kind} has no metadata.namespace`, 'add it');
      this.namespace(object);
      if (deploy.patch) continue;
      this.selector(object);
      const pod = known.kind === 'Pod' ? sketchAt(object, 'spec') : sketchAt(object, 'spec', 'template', 'spec');
      for (const { at, key, message, advice } of pod ? podFaults(pod) : [])
        this.warn(this.near(at.site, key), message, advice);
    }
  }

  /** Undefined for a custom resource, and for a kind that is computed. */
  private kindOf(object: Sketch): ApiKind | undefined {
    const [apiVersion, kind] = ['apiVersion', 'kind'].map((key) => jsonOf(sketchAt(object, key)));
    if (typeof apiVersion !== 'string' || typeof kind !== 'string') return undefined;
    const kinds = kubernetesKinds();
    const [group, version] = [groupOf(apiVersion), apiVersion.split('/').at(-1)];
    const ofGroup = kinds.filter((each) => each.group === group);
    const found = ofGroup.find((each) => each.kind === kind && each.version === version);
    if (found || (ofGroup.length === 0 && group.includes('.'))) return found;
    const right = ofGroup.find((each) => each.kind === kind) ?? kinds.find((each) => each.kind === kind);
    const meant = nearest(
      kind,
      ofGroup.map((each) => each.kind),
    );
    if (right)
      this.warn(
        this.near(object.site, 'apiVersion'),
        `Kubernetes does not serve ${kind} as ${apiVersion}`,
        `write \`apiVersion: ${apiVersionOf({ group: right.group, versions: [right.version] })}\``,
      );
    else if (meant)
      this.warn(this.near(object.site, 'kind'), `${apiVersion} has no kind ${kind}`, `did you mean \`${meant}\`?`);
    return undefined;
  }

  private value(sketch: Sketch, schema: ApiSchema, key: string): void {
    const { type = '', title, items, properties: fields = {}, additionalProperties: entry } = schema;
    const wanted = SHAPES[type];
    const found = shapeOf(sketch);
    if (!wanted || !found || (found === 'number' && QUANTITIES.includes(key))) return;
    if (found !== wanted) {
      const advice = wanted !== 'string' ? `write ${NOUNS[wanted]}` : 'put it in quotes, or write `${{ string(…) }}`';
      const site =
        sketch.is === 'computed'
          ? sketch.site
          : this.near(sketch.site, key, sketch.is === 'value' ? `${sketch.value}` : '');
      return this.warn(site, `\`${key}\` must be ${NOUNS[wanted]}, and is ${NOUNS[found]}`, advice);
    }
    if (sketch.is === 'list')
      for (const each of sketch.items.filter((one) => shapeOf(one) !== 'list')) this.value(each, items!, key);
    for (const [name, values] of sketch.is === 'map' ? sketch.entries : []) {
      if (entry || Object.hasOwn(fields, name)) {
        for (const each of values)
          this.value(each, (entry as ApiSchema | undefined) ?? fields[name]!, QUANTITIES.includes(key) ? key : name);
        continue;
      }
      const meant = nearest(name, Object.keys(fields));
      const advice = meant ? `did you mean \`${meant}\`?` : 'check its indentation';
      this.warn(this.near(values[0]!.site, name), `${title} has no field \`${name}\``, advice);
    }
  }

  private namespace(object: Sketch): void {
    const namespace = sketchAt(object, 'metadata', 'namespace');
    if (namespace?.is === 'value' && typeof namespace.value === 'string' && !DNS_LABEL.test(namespace.value))
      this.warn(
        this.near(namespace.site, 'namespace'),
        'this is not the name of a namespace',
        'use at most 63 lower-case letters, digits and dashes',
      );
  }

  private selector(object: Sketch): void {
    const selector = sketchAt(object, 'spec', 'selector', 'matchLabels');
    if (selector?.is !== 'map' || !sketchAt(object, 'spec', 'template')) return;
    for (const [key, [wanted]] of selector.entries) {
      const label = sketchAt(object, 'spec', 'template', 'metadata', 'labels', key);
      if (!label || (label.is === 'value' && wanted?.is === 'value' && label.value !== wanted.value))
        this.warn(
          this.near(selector.site, 'matchLabels'),
          `the selector's label \`${key}\` does not match the pod template's labels`,
          'give spec.template.metadata.labels the same label and value',
        );
    }
  }

  /** A part with no code in it is one constant, so a key's place in it is found by its text. */
  private near([source, start, end]: Site, key: string, value = ''): Site {
    const pattern = new RegExp(`(?<![\\w-])${escapeRegExp(key)}["']?:\\s*${escapeRegExp(value)}`);
    const at = this.reporter.sources[source]!.text.slice(start, end).search(pattern);
    return at < 0 ? [source, start, end] : [source, start + at, start + at + key.length];
  }

  private warn(site: Site, message: string, advice: string): void {
    this.reporter.report('bad-object', site, message, advice, `${site.join()} ${message}`);
  }
}

/** Undefined where any may do. */
function shapeOf(sketch: Sketch): Shape | undefined {
  if (sketch.is === 'list' || sketch.is === 'map') return sketch.is;
  if (sketch.is === 'value') return sketch.value === null ? undefined : (typeof sketch.value as Shape);
  const shapes: Partial<Record<typeof sketch.type, Shape>> = {
    int: 'number',
    bool: 'boolean',
    list: 'list',
    map: 'map',
    object: 'map',
  };
  return ['any', 'never', 'error'].includes(sketch.type) ? undefined : (shapes[sketch.type] ?? 'string');
}
