/** Sorts the objects that netrule deploys into the configs that they make, pairs each with its baseline, and judges it. */
import groupBy from 'lodash/groupBy.js';
import partition from 'lodash/partition.js';
import type { Rules } from '../engine/rules.js';
import type { AppliedRecord } from '../input/configs.js';
import { isForeign, type Resource } from '../language/program.js';
import { applyPatch, equal } from '../values/edits.js';
import { isObject, type Json, type JsonObject } from '../values/json.js';
import type { Cluster, Proposal } from './cluster.js';
import { withChoiceAssumed } from './fragment.js';
import { identityOf, isFromFile, isStray, metadataOf, ObjectIndex, specIn, type KnownObject } from './identity.js';
import { withTypos } from './input-mistakes.js';
import { factsFrom, isFragment, judge, type Applied, type Case, type Judgement, type Part } from './judge.js';
import { withAdded } from './object-facts.js';
import { withRenderFaults } from './render-faults.js';
import { withStaging } from './staging.js';
import { withStanding } from './standing.js';
import { waiversOf } from './waivers.js';
import { withoutDefaults } from './written.js';

export interface Managed {
  judgements: Judgement[];
  /** The facts that the configs give to other kinds. */
  supplied: JsonObject;
}

/** The documents of one object and of its sources: those that are proposed, and those that are in the cluster. */
interface Group {
  target: Resource;
  proposed: KnownObject[];
  live: KnownObject[];
  earlier?: KnownObject[];
}

const isWhole = (object: KnownObject) => !isFragment(object.resource, specIn(object));
const of = (resource: Resource) => (each: { resource: Resource }) => each.resource === resource;
const feeds =
  (target: Resource) =>
  ({ resource }: KnownObject) =>
    resource === target || resource.copies.some((copy) => copy.resource === target.name);

/** One that only copies into another is judged as a part of that. */
const isTarget = (resource: Resource) =>
  !isForeign(resource) && (resource.copies.length === 0 || resource.record !== undefined);

/** With nothing proposed, the live objects are judged. */
export function judgeManaged(cluster: Cluster, proposal: Proposal): Managed {
  const { rules, records } = cluster;
  const { objects = [], given = {}, force, waive, stale } = proposal;
  const [configs = [], live = [], earlier = []] = [objects, cluster.live, cluster.earlier].map((each) =>
    each.filter(({ resource }) => !isForeign(resource)),
  );
  let supplied: JsonObject = {};
  const judgements = targetsOf(rules, [...configs, ...live]).flatMap((target) => {
    const observed = { ...cluster.facts, ...cluster.ownFacts[target.name] };
    const context = { facts: { ...withAdded(observed, proposal.facts), ...supplied }, given };
    const proposed = proposedGroups(target, configs, live);
    const groups = proposed.length > 0 ? proposed : liveGroups(target, live);
    const record = records.findLast(of(target));
    const earlierOf = finderIn(target, earlier);
    if (record && target.singleton === undefined) requireOneObject(record, groups);
    const judged = groups.map((group) => {
      const before = earlierOf(group.proposed);
      const found = record ?? appliedFrom(rules, group, before, context);
      const applied = found && force ? { ...found, forced: true } : found;
      const judgeGroup = (each: Group, facts = context.facts) => {
        const subject = caseOf(rules, { ...each, earlier: before }, { ...context, facts, applied, waive, stale });
        return withTypos(rules, withChoiceAssumed(rules, judge(rules, subject)));
      };
      let judgement = withStaging(rules, judgeGroup(group));
      const hasFindings = judgement.decision.findings.length > 0;
      if (hasFindings && group.proposed.length > 0 && before.length + group.live.length > 0) {
        const asItWas = judgeGroup({ ...group, proposed: before }, { ...observed, ...supplied });
        // The operator refuses an edit that leaves an error in place, so an error is standing only while nothing is edited.
        judgement = withStanding(judgement, asItWas, { errors: !record && equal(asItWas.merged, judgement.merged) });
      }
      // The operator, which has no files, renders for itself.
      return [...group.proposed, ...group.live].some(isFromFile) ? withRenderFaults(rules, judgement) : judgement;
    });
    if (judged.length === 1) supplied = { ...supplied, ...factsFrom(rules, judged[0]!) };
    // Beside files, a live object that they do not touch is judged only for the facts that it gives.
    return objects.length === 0 || proposed.length > 0 ? judged : [];
  });
  return { judgements, supplied };
}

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
function alternativesIn(documents: KnownObject[]): KnownObject[][] {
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

function proposedGroups(target: Resource, configs: KnownObject[], live: KnownObject[]): Group[] {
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
    const lay = (spec: Json, fragment: KnownObject) => applyPatch(spec, specIn(fragment) as JsonObject);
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
  before: KnownObject[],
  context: Pick<Case, 'facts' | 'given'>,
): Applied | undefined {
  if (target.record === undefined || before.length === 0) return undefined;
  if (alternativesIn(before).length > 1)
    throw new Error(`--applied holds more than one version of ${target.kind}; give the one that is applied`);

  const merge = (documents: KnownObject[]) => {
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
    file: before.find(isFromFile)!.file,
    metadata,
    ...merge([...shared, ...before]),
    written: merge([...shared, ...kept]).spec,
  };
}
