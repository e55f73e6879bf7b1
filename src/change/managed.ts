/** Sorts objects into the configs that they make in a cluster, pairs each with its earlier self, and judges it. */
import groupBy from 'lodash/groupBy.js';
import partition from 'lodash/partition.js';
import pick from 'lodash/pick.js';
import { specOf, type Rules } from '../engine/rules.js';
import type { AppliedRecord, Config } from '../input/configs.js';
import type { Resource } from '../language/program.js';
import { applyPatch } from '../values/edits.js';
import { isObject, type Json, type JsonObject } from '../values/json.js';
import { withChoiceAssumed } from './fragment.js';
import { judgeGuarded } from './guarded.js';
import { identityOf, isStray, metadataOf, ObjectIndex, type KnownObject } from './identity.js';
import { withSlips } from './input-mistakes.js';
import { factsFrom, isFragment, judge, type Applied, type Case, type Judgement, type Part } from './judge.js';
import { factsOfObjects, joinFacts } from './object-facts.js';
import { withRenderFaults } from './render-faults.js';
import { waiversOf } from './waivers.js';
import { withoutDefaults } from './written.js';

export interface Inputs {
  /** What is to be judged. With none, the live objects are. */
  configs: Config[];
  records?: AppliedRecord[];
  /** An earlier version of the configs. It stands in for a record that is not given. */
  earlier?: Config[];
  /** The cluster's own objects. A file replaces one, and a fragment is laid over it. */
  live?: (KnownObject | Config)[];
  /** The cluster's facts, by resource. */
  observed?: Record<string, JsonObject>;
  /** Nodes and other objects that give facts. */
  objects?: JsonObject[];
  /** The facts that the user gave. */
  given?: JsonObject;
  /** Judges as if the applied record had been deleted. */
  force?: boolean;
  /** The ids of the rules that the user waived. */
  waive?: readonly string[];
}

/** The documents of one object and of its sources: those that are proposed, and those that are in the cluster. */
interface Group {
  target: Resource;
  proposed: Config[];
  live: KnownObject[];
  earlier?: KnownObject[];
}

const specIn = ({ resource, value }: KnownObject) => (specOf(resource, value) ?? {}) as Json;
const isWhole = (object: KnownObject) => !isFragment(object.resource, specIn(object));
const isFromFile = (object: KnownObject): object is Config => 'file' in object;
const of = (resource: Resource) => (each: { resource: Resource }) => each.resource === resource;
const feeds =
  (target: Resource) =>
  ({ resource }: KnownObject) =>
    resource === target || resource.copies.some((copy) => copy.resource === target.name);

/** One that only copies into another is judged as a part of that. */
const isTarget = ({ copies, record, guarded }: Resource) => !guarded && (copies.length === 0 || record !== undefined);

export const judgeAll = (rules: Rules, inputs: Inputs): Judgement[] => [
  ...judgeManaged(rules, inputs),
  ...judgeGuardedIn(rules, inputs),
];

/** With no files, each live object is judged as an edit that changes nothing, so its faults are warnings. */
function judgeGuardedIn(rules: Rules, { configs, live = [], earlier = [], given, force, waive }: Inputs): Judgement[] {
  const files = new Map([...configs, ...earlier, ...live.filter(isFromFile)].map((config) => [config.value, config]));
  const valuesOf = (objects: KnownObject[]) => objects.map(({ value }) => value);
  const [proposed, running] = [valuesOf(configs.length > 0 ? configs : live), valuesOf([...live, ...earlier])];
  return judgeGuarded(rules, { proposed, running, facts: given, force, waive }).map(
    ({ object, stored, ...judgement }) => {
      const { target, applied } = judgement;
      const layer = files.get(object);
      if (layer) target.layers.push(layer);
      if (applied) applied.file = files.get(stored!)?.file ?? applied.file;
      return withSlips(rules, judgement);
    },
  );
}

function judgeManaged(rules: Rules, inputs: Inputs): Judgement[] {
  const { configs, live = [], earlier = [], records = [], observed = {}, given = {} } = inputs;
  const ofObjects = factsOfObjects(inputs.objects ?? []);
  let passedOn: JsonObject = {};
  return targetsOf(rules, [...configs, ...live]).flatMap((target) => {
    const context = {
      facts: { ...observed[target.name], ...withObserved(ofObjects, observed[target.name]), ...passedOn },
      given,
    };
    const proposed = proposedGroups(target, configs, live);
    const groups = proposed.length > 0 ? proposed : liveGroups(target, live);
    const record = records.findLast(of(target));
    const earlierOf = finderIn(target, earlier);
    if (record && target.singleton === undefined) requireOneObject(record, groups);
    const judged = groups.map((group) => {
      const before = earlierOf(group.proposed);
      const found = record ?? appliedFrom(rules, group, before, context);
      const applied = found && inputs.force ? { ...found, forced: true } : found;
      const judgement = judge(
        rules,
        caseOf(rules, { ...group, earlier: before }, { ...context, applied, waive: inputs.waive }),
      );
      const checked = withSlips(rules, applied ? judgement : withChoiceAssumed(rules, judgement));
      // The operator, which has no files, renders for itself.
      return [...group.proposed, ...group.live].some(isFromFile) ? withRenderFaults(rules, checked) : checked;
    });
    if (judged.length === 1) passedOn = { ...passedOn, ...factsFrom(rules, judged[0]!) };
    // Beside files, a live object that they do not touch is judged only for the facts that it gives.
    return configs.length === 0 || proposed.length > 0 ? judged : [];
  });
}

/** Nodes from a file add to the cluster's own. */
const withObserved = (facts: JsonObject, observed: JsonObject = {}) =>
  joinFacts([pick(observed, Object.keys(facts)), facts]);

/** The resources that the objects end up in, each after those whose facts it reads. */
function targetsOf(rules: Rules, objects: KnownObject[]): Resource[] {
  const pending = rules.program.resources.filter((each) => isTarget(each) && objects.some(feeds(each)));
  const needs = ({ fills, checks, policies, deploys }: Resource, { supplies }: Resource) =>
    [...fills, ...checks, ...policies, ...deploys].some(({ reads }) =>
      supplies.some(({ name }) => reads.facts.includes(name)),
    );
  const ordered: Resource[] = [];
  while (pending.length > 0) {
    const free = pending.findIndex((each) => !pending.some((other) => other !== each && needs(each, other)));
    ordered.push(...pending.splice(Math.max(0, free), 1));
  }
  return ordered;
}

/** For each object of the target, its documents and those of the sources, in their order. */
function byObject<T extends KnownObject>(target: Resource, objects: T[]): T[][] {
  const [strays, rest] = partition(objects.filter(feeds(target)), isStray);
  const [own, sources] = partition(rest, of(target));
  const versions = Object.values(groupBy(own, identityOf));
  const together = versions.length > 1 ? versions.map((each) => [...sources, ...each]) : [rest];
  return [...together, ...strays.map((stray) => [stray])].filter(({ length }) => length > 0);
}

/** Two whole versions of one object cannot be in a cluster together, so each is judged in its turn. */
function alternativesIn(documents: Config[]): Config[][] {
  const whole = documents.filter(isWhole);
  const repeated = Object.values(groupBy(whole, ({ resource }) => resource.name)).filter(({ length }) => length > 1);
  if (repeated.length === 0) return [documents];
  // With several versions of several objects, nothing says which go together.
  const rivals = new Set(repeated.length === 1 ? repeated[0] : whole);
  const common = documents.filter((each) => !rivals.has(each));
  return [...rivals].map((one) => [one, ...common]);
}

/** Finds, among `objects`, the other versions of a group's object, and the sources of that. */
function finderIn<T extends KnownObject>(target: Resource, objects: T[]): (documents: KnownObject[]) => T[] {
  const related = objects.filter((each) => feeds(target)(each) && !isStray(each));
  if (target.singleton !== undefined) return () => related;
  const [own, sources] = partition(related, of(target));
  const index = new ObjectIndex(own);
  return (documents) => [
    ...sources,
    ...documents
      .filter(of(target))
      .slice(0, 1)
      .flatMap((each) => index.versionsOf(each)),
  ];
}

function proposedGroups(target: Resource, configs: Config[], live: KnownObject[]): Group[] {
  const liveOf = finderIn(target, live);
  return byObject(target, configs)
    .flatMap(alternativesIn)
    .map((proposed) => ({ target, proposed, live: proposed.some(isStray) ? [] : liveOf(proposed) }));
}

const liveGroups = (target: Resource, objects: KnownObject[]): Group[] =>
  byObject(target, objects).map((live) => ({ target, proposed: [], live }));

/** A record does not name its object. */
function requireOneObject({ file, resource }: AppliedRecord, groups: Group[]): void {
  const objects = new Set(groups.flatMap(({ proposed }) => proposed.filter(of(resource)).map(identityOf)));
  if (objects.size > 1)
    throw new Error(
      `${file} is the record of one ${resource.kind}, and ${objects.size} were given; give their earlier versions instead`,
    );
}

function caseOf(
  rules: Rules,
  { target, proposed, live, earlier = [] }: Group,
  context: Omit<Case, 'target' | 'sources'>,
): Case {
  const { applied, facts, given } = context;
  const partOf = (resource: Resource, base: () => JsonObject = () => ({})): Part => {
    const [wholes, fragments] = partition(proposed.filter(of(resource)), isWhole);
    const stored = live.find(of(resource));
    const was =
      resource === target || wholes.length + fragments.length === 0
        ? undefined
        : (stored ?? earlier.find(of(resource)));
    const whole = wholes[0] ?? stored;
    const layers = whole ? [whole, ...fragments] : fragments;
    const [metadata = {}, ...patches] = layers.map(metadataOf);
    const lay = (spec: Json, fragment: Config) => applyPatch(spec, specIn(fragment) as JsonObject);
    return {
      resource,
      metadata: patches.reduce((below, above) => applyPatch(below, above), metadata),
      spec: fragments.reduce(lay, whole ? specIn(whole) : base()),
      layers: layers.filter(isFromFile),
      live: stored && specIn(stored),
      earlier: was && specIn(was),
    };
  };
  const sources = [...new Set([...proposed, ...live].map(({ resource }) => resource))]
    .filter((resource) => resource !== target)
    // A file that is no object of the cluster only gives the objects their first values.
    .sort((a, b) => Number(!a.recognizedBy) - Number(!b.recognizedBy));
  const base = () =>
    applied ? (applied.written ?? withoutDefaults(rules, target, applied.spec, { ...facts, ...given })) : {};
  return { ...context, target: partOf(target, base), sources: sources.map((resource) => partOf(resource)) };
}

/** What an earlier version of the group's documents stands for. */
function appliedFrom(
  rules: Rules,
  { target, proposed }: Group,
  before: Config[],
  context: Pick<Case, 'facts' | 'given'>,
): Applied | undefined {
  if (target.record === undefined || before.length === 0) return undefined;
  if (alternativesIn(before).length > 1)
    throw new Error(`--applied holds more than one version of ${target.kind}; give the one that is applied`);

  const merge = (documents: Config[]) => {
    const { merged, known } = judge(rules, caseOf(rules, { target, proposed: documents, live: [] }, context));
    return { spec: isObject(merged) ? merged : {}, facts: known };
  };
  // An earlier fragment was laid over the same files as today's, which takes its place.
  const shared = before.some(isWhole)
    ? []
    : proposed.filter((config) => isWhole(config) && !before.some(of(config.resource)));
  const kept = before.filter((config) => isWhole(config) || !proposed.some(of(config.resource)));
  const metadata = waiversOf(before.map((config) => ({ metadata: metadataOf(config) })));
  return {
    file: before[0]!.file,
    metadata,
    ...merge([...shared, ...before]),
    written: merge([...shared, ...kept]).spec,
  };
}
