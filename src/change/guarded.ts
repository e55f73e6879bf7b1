/** Judges objects that others deploy: each against its stored self, and among the objects around it. */
import groupBy from 'lodash/groupBy.js';
import { Neighbours } from '../engine/neighbours.js';
import { specOf, type Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import type { Json, JsonObject } from '../values/json.js';
import { identityOf, metadataOf, type KnownObject } from './identity.js';
import { judge, type Judgement } from './judge.js';

export interface GuardedInputs {
  /** Objects of other kinds are passed over, here and in `running`. */
  proposed: readonly JsonObject[];
  /** What the cluster has stored. One that is not proposed stays as it is. */
  running: readonly JsonObject[];
  facts?: JsonObject;
  /** Rules to waive, beside those that each object's annotation adds. */
  waive?: readonly string[];
  force?: boolean;
}

export interface GuardedJudgement extends Judgement {
  resource: Resource;
  /** As it was given. */
  object: JsonObject;
  stored?: JsonObject;
}

/** An object in the namespace where it would end up. */
interface Placed extends KnownObject {
  given: JsonObject;
}

/** A judgement for each proposed object, in order, and then for each running one that the proposal makes invalid. */
export function judgeGuarded(rules: Rules, inputs: GuardedInputs): GuardedJudgement[] {
  const [proposed, running] = placeAll(rules, inputs);
  const stored = new Map(running.map((object) => [identityOf(object), object]));
  const replaced = new Set(proposed.map(identityOf));
  const kept = [...stored].filter(([identity]) => !replaced.has(identity)).map(([, object]) => object);
  const among = (objects: Placed[]) =>
    new Neighbours(
      rules,
      objects.map(({ value }) => value),
    );
  const neighbours = { now: among([...proposed, ...kept]), before: among([...stored.values()]) };

  const judgeOne = (object: Placed): GuardedJudgement => {
    const { resource, given } = object;
    const before = stored.get(identityOf(object));
    const specIn = ({ value }: Placed) => (specOf(resource, value) ?? {}) as JsonObject;
    const judgement = judge(rules, {
      target: { resource, metadata: metadataOf(object), spec: specIn(object), layers: [] },
      sources: [],
      applied: before && {
        file: 'the stored object',
        spec: specIn(before),
        metadata: metadataOf(before),
        forced: inputs.force,
      },
      facts: factsFor(resource, inputs.facts),
      given: {},
      waive: inputs.waive,
      neighbours,
    });
    return { ...judgement, resource, object: given, stored: before?.given };
  };

  // A clash between siblings is reported on the one that is proposed, so only the readers of other kinds are left.
  const changed = new Set(proposed.map(({ resource }) => resource.name));
  const readers = rules.program.resources.filter(({ name, checks }) =>
    checks.some(({ reads }) => reads.objects?.some((other) => other !== name && changed.has(other))),
  );
  const affected = kept.filter(({ resource }) => readers.includes(resource)).map(judgeOne);
  const judged = proposed.map(judgeOne);
  const isClash = ({ resource, decision }: GuardedJudgement) =>
    decision.findings.some(({ severity, rule }) => severity === 'error' && readsOtherKinds(resource, rule));
  return [...judged, ...affected.filter(isClash)];
}

const readsOtherKinds = ({ name, checks }: Resource, id: string) =>
  checks.some((check) => check.id === id && check.reads.objects?.some((other) => other !== name));

/** Facts are read again for each object, so a large one that no rule needs is left out. */
function factsFor({ checks, policies }: Resource, facts: JsonObject = {}): JsonObject {
  const isRead = (name: string) => [...checks, ...policies].some(({ reads }) => reads.facts.includes(name));
  return Object.fromEntries(Object.entries(facts).filter(([name]) => isRead(name)));
}

/**
 * A manifest may leave its namespace to `kubectl apply -n`. It then belongs where its namesake is, or else where all
 * the others of its kind are. A namespace on a cluster-scoped object means nothing.
 */
function placeAll(rules: Rules, { proposed, running }: GuardedInputs): [Placed[], Placed[]] {
  const [now, before] = [proposed, running].map((objects) =>
    objects.flatMap((value) => {
      const resource = rules.resourceOf(value);
      return resource?.guarded ? [{ resource, value }] : [];
    }),
  ) as [KnownObject[], KnownObject[]];
  const nameKey = (object: KnownObject) => JSON.stringify([object.resource.name, metadataOf(object).name]);
  const byKind = namespacesBy([...now, ...before], ({ resource }) => resource.name);

  const place = (objects: KnownObject[], otherSide: KnownObject[]) => {
    const byName = namespacesBy(otherSide, nameKey);
    const namespaceOf = (object: KnownObject): Json | undefined => {
      const { resource } = object;
      const { name, namespace } = metadataOf(object);
      if (!resource.namespaced) return undefined;
      if (namespace || resource.namespace) return namespace || resource.namespace;
      const namesakes = byName.get(nameKey(object)) ?? [];
      if (namesakes.includes('default')) return 'default';
      if (namesakes.length > 1)
        throw new Error(
          `${resource.kind} ${JSON.stringify(name)} has no namespace, and there is one of that name in several; give metadata.namespace`,
        );
      const [only, second] = byKind.get(resource.name) ?? [];
      return namesakes[0] ?? (second === undefined ? only : undefined);
    };
    return objects.map((object): Placed => {
      const metadata = { ...metadataOf(object), namespace: namespaceOf(object) };
      return { resource: object.resource, value: { ...object.value, metadata }, given: object.value };
    });
  };
  return [place(now, before), place(before, now)];
}

function namespacesBy(objects: KnownObject[], keyOf: (object: KnownObject) => string): Map<string, Json[]> {
  const namespacesOf = (group: KnownObject[]) => [
    ...new Set(group.map((each) => metadataOf(each).namespace || []).flat()),
  ];
  return new Map(Object.entries(groupBy(objects, keyOf)).map(([key, group]) => [key, namespacesOf(group)]));
}
