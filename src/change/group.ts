/** Sorts documents into the configs that they would make in a cluster, and judges each. */
import { supplied } from '../engine/outputs.js';
import { specOf, type Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import { getPath, isObject, type Json, type JsonObject } from '../values/json.js';
import { applyPatch } from '../values/edits.js';
import { withChoiceAssumed } from './fragment.js';
import type { AppliedRecord, Config } from '../input/configs.js';
import { isFragment, judge, type Applied, type Case, type Judgement, type Part } from './judge.js';
import { withSlips } from './input-mistakes.js';
import { withoutDefaults } from './written.js';

export interface Inputs {
  /** What is to be judged. With none, the live objects are. */
  configs: Config[];
  records?: AppliedRecord[];
  /** An earlier version of the configs. It stands in for a record that is not given. */
  earlier?: Config[];
  /** The cluster's own objects. A file replaces one, and a fragment is laid over it. */
  live?: Config[];
  /** The cluster's facts, by resource. */
  observed?: Record<string, JsonObject>;
  /** The facts that the user gave. */
  given?: JsonObject;
}

const writtenSpec = ({ resource, value }: Config) => (specOf(resource, value) ?? {}) as Json;
const nameIn = ({ value }: Config) => getPath(value, ['metadata', 'name']);
const isWhole = (config: Config) => !isFragment(config.resource, writtenSpec(config));
const of = (resource: Resource) => (each: { resource: Resource }) => each.resource === resource;

/** A cluster ignores an object of another name, so it merges with nothing. */
const isStray = (config: Config) =>
  config.resource.singleton !== undefined &&
  (nameIn(config) ?? config.resource.singleton) !== config.resource.singleton;

export function judgeAll(rules: Rules, inputs: Inputs): Judgement[] {
  const { configs, live = [], observed = {}, given = {} } = inputs;
  const judgements: Judgement[] = [];
  let passedOn: JsonObject = {};
  for (const target of targetsOf(rules, configs.length > 0 ? configs : live)) {
    const facts = { ...observed[target.name], ...passedOn };
    const sets = configs.length > 0 ? setsFor(target, configs) : setsFor(target, live).map(() => []);
    const judged = sets.map((set) => {
      const applied = appliedFor(rules, target, set, inputs, facts);
      const standing = set.some(isStray) ? [] : live;
      const judgement = judge(rules, caseOf(rules, target, set, standing, { applied, facts, given }));
      return withSlips(rules, applied ? judgement : withChoiceAssumed(rules, judgement));
    });
    judgements.push(...judged);
    if (judged.length === 1)
      passedOn = { ...passedOn, ...supplied(rules, judged[0]!.decision, { evenIfRejected: true }) };
  }
  return judgements;
}

/** The resources that the configs end up in, each after those whose facts it reads. */
function targetsOf(rules: Rules, configs: Config[]): Resource[] {
  const pending = rules.program.resources.filter(
    (resource) => configs.some((config) => feeds(resource, config)) && resource.copies.length === 0,
  );
  const needs = ({ fills, checks, policies }: Resource, { supplies }: Resource) =>
    [...fills, ...checks, ...policies].some(({ reads }) => supplies.some(({ name }) => reads.facts.includes(name)));
  const ordered: Resource[] = [];
  while (pending.length > 0) {
    const free = pending.findIndex((each) => !pending.some((other) => other !== each && needs(each, other)));
    ordered.push(...pending.splice(Math.max(0, free), 1));
  }
  return ordered;
}

const feeds = (target: Resource, { resource }: Config) =>
  resource === target || resource.copies.some((copy) => copy.resource === target.name);

/** The documents that belong together. Two whole versions of one object cannot, so each is judged in its turn. */
function setsFor(target: Resource, configs: Config[]): Config[][] {
  const related = configs.filter((config) => feeds(target, config));
  const strays = related.filter(isStray).map((config) => [config]);
  const rest = related.filter((config) => !isStray(config));
  const whole = rest.filter(isWhole);
  const repeated = whole.filter((config) => whole.filter(of(config.resource)).length > 1);
  if (repeated.length === 0) return rest.length > 0 ? [rest, ...strays] : strays;
  // With several versions of several objects, nothing says which go together.
  const rivals = repeated.every(of(repeated[0]!.resource)) ? repeated : whole;
  return [...rivals.map((one) => rest.filter((config) => config === one || !rivals.includes(config))), ...strays];
}

function caseOf(
  rules: Rules,
  target: Resource,
  set: Config[],
  live: Config[],
  context: Omit<Case, 'target' | 'sources'>,
): Case {
  const { applied, facts, given } = context;
  const partOf = (resource: Resource, base: () => JsonObject = () => ({})): Part => {
    const own = set.filter(of(resource));
    const standing = live.find(of(resource));
    const whole = own.find(isWhole) ?? standing;
    const fragments = own.filter((config) => !isWhole(config));
    const lay = (spec: Json, fragment: Config) => applyPatch(spec, writtenSpec(fragment) as JsonObject);
    const layers = whole ? [whole, ...fragments] : fragments;
    const name = layers.map(nameIn).find((each) => each !== undefined);
    const spec = fragments.reduce(lay, whole ? writtenSpec(whole) : base());
    return { resource, name, layers, spec, live: standing && writtenSpec(standing) };
  };
  const sources = [...new Set([...set, ...live].filter((each) => feeds(target, each)).map(({ resource }) => resource))]
    .filter((resource) => resource !== target)
    // A file that is no object of the cluster only gives the objects their first values.
    .sort((a, b) => Number(!a.recognizedBy) - Number(!b.recognizedBy));
  const base = () =>
    applied ? (applied.written ?? withoutDefaults(rules, target, applied.spec, { ...facts, ...given })) : {};
  return { ...context, target: partOf(target, base), sources: sources.map((resource) => partOf(resource)) };
}

function appliedFor(
  rules: Rules,
  target: Resource,
  set: Config[],
  { records = [], earlier = [], given = {} }: Inputs,
  facts: JsonObject,
): Applied | undefined {
  if (target.record === undefined) return undefined;
  const record = records.findLast(of(target));
  if (record) return record;
  const versions = setsFor(target, earlier);
  if (versions.length === 0) return undefined;
  const [before, second] = versions as [Config[], Config[]?];
  if (second) throw new Error(`--applied holds more than one version of ${target.kind}; give the one that is applied`);

  const merge = (configs: Config[]) => {
    const { merged, known } = judge(rules, caseOf(rules, target, configs, [], { facts, given }));
    return { spec: isObject(merged) ? merged : {}, facts: known };
  };
  // An earlier fragment was laid over the same files as today's, which takes its place.
  const shared = before.some(isWhole)
    ? []
    : set.filter((config) => isWhole(config) && !before.some(of(config.resource)));
  const kept = before.filter((config) => isWhole(config) || !set.some(of(config.resource)));
  return { file: before[0]!.file, ...merge([...shared, ...before]), written: merge([...shared, ...kept]).spec };
}
