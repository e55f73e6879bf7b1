/** The floor of a whole cluster. It follows from the rules and the baselines, so most changes leave it as it is. */
import sortBy from 'lodash/sortBy.js';
import { type Cluster, judgeCluster, prepare } from '../change/cluster.js';
import { identityOf, metadataOf, specIn, type KnownObject } from '../change/identity.js';
import { faultsIn } from '../change/standing.js';
import { annotationOf, listedWaivers } from '../change/waivers.js';
import type { Finding } from '../engine/decision.js';
import type { Resource } from '../language/program.js';
import { equal } from '../values/edits.js';
import type { JsonObject } from '../values/json.js';
import type { UsedWaivers } from './cel.js';
import { deletionPolicies, PROTECT_ANNOTATION } from './deletion.js';
import { concerns, copiedFrom, floorOf, hasManyObjects, type Floor } from './floor.js';
import { admitted, policyOf, recordHolder, type Admission, type Publication, type ResourceFloor } from './policy.js';

/** A policy lists the objects that it leaves alone. With more than this, it is not published. */
const MOST_EXCEPTIONS = 100;

const baselineOf = ({ settled }: Cluster, object: KnownObject) =>
  (settled.baselines.get(identityOf(object)) ?? { accepted: object }).accepted;

const recordOf = ({ rules, records }: Cluster, resource: Resource) =>
  records.findLast((each) => each.resource === recordHolder(rules, resource) && !each.forced);

export function resourceFloor(cluster: Cluster, resource: Resource): ResourceFloor & Floor {
  const floor = (resource.guarded ? (hasManyObjects(resource) ? ofMany : ofOne) : ofManaged)(cluster, resource);
  return { resource, ...floor, used: usedWaiversOf(cluster, resource, floor) };
}

function usedWaiversOf(cluster: Cluster, resource: Resource, { holds }: Floor): UsedWaivers {
  const used = (cluster.byResource.get(resource) ?? []).flatMap((object) => {
    const { uid } = metadataOf(object);
    const baseline = resource.guarded ? baselineOf(cluster, object)?.value : recordOf(cluster, resource);
    const ids = listedWaivers(baseline?.metadata).filter((id) => holds.some(({ rule }) => rule.id === id));
    return typeof uid === 'string' && ids.length > 0 ? [[uid, ids] as const] : [];
  });
  return Object.fromEntries(sortBy(used, 0).slice(0, MOST_EXCEPTIONS));
}

function ofMany(cluster: Cluster, resource: Resource): Floor & { except?: string[] } {
  const floor = floorOf(cluster.rules, resource);
  const objects = cluster.byResource.get(resource) ?? [];
  if (floor.holds.length === 0 || objects.length === 0) return floor;
  prepare(cluster);
  const isHeld = (fault: Finding) => floor.holds.some(({ path }) => concerns(resource, fault, path));
  const faulty = objects.filter((object) => cluster.asked.get(identityOf(object))!.faults.some(isHeld));
  const refused = objects.filter((object) => {
    const baseline = baselineOf(cluster, object);
    return !baseline || !equal(specIn(baseline), specIn(object));
  });
  const uids = [...faulty, ...refused].map((each) => metadataOf(each).uid as string);
  const except = [...new Set(uids)].filter(Boolean).sort();
  if (except.length <= MOST_EXCEPTIONS) return { ...floor, except };
  const omissions = floor.holds.map(({ rule }) => ({ rule: rule.id, reason: 'too many objects need a repair' }));
  return { holds: [], omissions: [...omissions, ...floor.omissions] };
}

function ofOne(cluster: Cluster, resource: Resource): Floor & { namespace?: string } {
  // A tenant can make an object of the same name, but not there.
  const isElsewhere = (object: KnownObject) => metadataOf(object).namespace !== 'kube-system';
  const [stored] = sortBy(cluster.byResource.get(resource), isElsewhere);
  const baseline = stored && baselineOf(cluster, stored);
  if (!baseline) return floorOf(cluster.rules, resource);
  const [judgement] = judgeCluster(cluster, { objects: [baseline] });
  const running = { spec: specIn(baseline) as JsonObject, faults: faultsIn(judgement!) };
  return { ...floorOf(cluster.rules, resource, running), namespace: metadataOf(baseline).namespace as string };
}

function ofManaged(cluster: Cluster, resource: Resource): Floor {
  const { rules, byResource } = cluster;
  const holder = recordHolder(rules, resource)!;
  const record = recordOf(cluster, resource);
  const judged = cluster.managed.judgements.filter(({ target }) => target.resource === holder);
  const faults = judged.flatMap(faultsIn).filter(({ standing }) => standing);
  const floor = floorOf(rules, holder, record && { spec: record.spec, faults });
  if (holder !== resource)
    return { holds: copiedFrom(resource, holder, floor.holds), omissions: floorOf(rules, resource).omissions };
  // An edit to a field that another object overwrites has no effect.
  const copies = [...byResource.keys()].flatMap(({ copies }) => copies.filter((copy) => copy.resource === holder.name));
  return { ...floor, holds: floor.holds.filter(({ path }) => !copies.some(({ to }) => to.join() === path.join())) };
}

interface Options {
  publication: Publication;
  /** The resources that get a policy on changes. By default, all. */
  judged?: Resource[];
  /** The resources that the cluster serves. By default, all. */
  served?: Resource[];
}

export function policiesFor(cluster: Cluster, options: Options): Admission[] {
  const { publication, served = admitted(cluster.rules), judged = served } = options;
  const floors = judged.map((resource) => resourceFloor(cluster, resource)).filter(({ holds }) => holds.length > 0);
  const deletables = served.map((resource) => {
    const vital =
      publication.vital?.includes(resource.name) && cluster.records.some((each) => each.resource === resource);
    const isProtected = (object: KnownObject) =>
      (annotationOf(metadataOf(object), PROTECT_ANNOTATION) ?? String(vital)) === 'true';
    return { resource, vital, shielded: cluster.byResource.get(resource)?.some(isProtected) };
  });
  return [...deletionPolicies(deletables, publication), ...floors.map((floor) => policyOf(floor, publication))];
}
