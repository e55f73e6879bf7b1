/** The data of `netrule map`. All of it comes from what objects claim, so it knows no provider by name. */
import countBy from 'lodash/countBy.js';
import groupBy from 'lodash/groupBy.js';
import partition from 'lodash/partition.js';
import sortBy from 'lodash/sortBy.js';
import type { Cluster, Proposal } from '../change/cluster.js';
import { fieldName, type Judgement } from '../change/judge.js';
import { documentOf } from '../change/written.js';
import { originOf } from '../engine/decision.js';
import type { Claimed, Neighbour } from '../engine/neighbour.js';
import type { Neighbours } from '../engine/neighbours.js';
import { specPathOf } from '../engine/resources.js';
import { readsObjectsOf } from '../language/reads.js';
import { addressesOf, inAddressOrder } from '../values/address.js';
import { locationOf } from '../values/display.js';
import { getPath, type Json, type JsonObject } from '../values/json.js';
import { locateField } from './verdict.js';

/** The objects that say something, and where the first of them says it. */
export interface Owned {
  owners: string[];
  source?: string;
  /** The value is not written there: it is the owner's default. */
  isDefault?: boolean;
}

export interface MappedRange extends Owned {
  ranges: string[];
  role: string;
  /** Unless all of the cluster was seen, `used` is the least that is in use. */
  room?: { used: number; isExact: boolean; capacity: Json; unit: string };
}

export interface NetworkMap {
  name?: string;
  providers: (Owned & { name: string; version?: string })[];
  ranges: MappedRange[];
  /** By role, how many addresses and ranges the Nodes, Services and Pods hold. */
  held: Record<string, number>;
  mtus: (Owned & { layer: string; mtu: number; what?: string })[];
  judgements: Judgement[];
  /** The kinds that rules would compare with, and that the input has none of. */
  missing: string[];
}

interface Judged {
  name?: string;
  cluster: Cluster;
  proposal: Proposal;
  judgements: Judgement[];
}

const DEFAULTS = 'defaults';
const LAYERS = ['host', 'tunnel', 'pods'];

const textOf = (value: Json | undefined) => (typeof value === 'string' ? value : undefined);
const grouped = <T>(items: T[], keyOf: (item: T) => unknown[]) =>
  Object.values(groupBy(items, (item) => JSON.stringify(keyOf(item))));

export function mapOf({ name, cluster, proposal, judgements }: Judged): NetworkMap {
  const isLive = cluster.listed.size > 0;
  const judged = new Map(judgements.map((judgement) => [objectOf(judgement), judgement]));
  const members = [...judged].map(([value, { target }]) => ({ resource: target.resource, value }));
  const neighbours = cluster.neighbours.with([...(proposal.objects ?? []), ...members]);
  const ownedBy = (claims: Claimed[]): Owned => {
    const owners = [...new Set(claims.map(({ holder }) => holder.title.replace(/^the /, '')))];
    const [{ holder, path }] = claims as [Claimed];
    const judgement = judged.get(holder.document);
    const location = judgement && locateField(judgement, path);
    // The line of a live object is in no file that anyone has.
    if (!location?.file || (isLive && !proposal.objects?.length)) return { owners };
    const isDefault = originOf(judgement!.decision, fieldName(judgement!, path)).from === 'default';
    return { owners, source: locationOf({ ...location, column: undefined }), isDefault };
  };

  const claims = sortBy(neighbours.all, (each) => !judged.has(each.document)).flatMap((each) =>
    claimsOf(each, neighbours),
  );
  const inRole = (role: string) => claims.filter(({ rule }) => rule.role === role && !rule.addresses);
  const [held, ranges] = partition(
    withDefaults(claims.filter(({ rule }) => rule.addresses)),
    ({ holder, rule }) => holder.resource.readOnly && !rule.details,
  );
  return {
    name,
    providers: providersIn(inRole('providers'), ownedBy),
    ranges: rangesIn(ranges, ownedBy, isLive && cluster.unlisted.length === 0),
    held: countBy(held, ({ rule }) => rule.role),
    mtus: mtusIn(inRole('mtus'), ownedBy),
    judgements,
    missing: isLive ? [] : missingKinds(cluster, neighbours, judgements),
  };
}

/** A managed resource counts with what its sources copy into it and, once it runs, with the values that it keeps. */
function objectOf({ object, target, applied, decision, merged }: Judgement): JsonObject {
  const { resource, metadata } = target;
  if (resource.guarded) return object!.value;
  return documentOf(resource, applied ? decision.expressed : merged, {
    name: resource.singleton,
    ...metadata,
  }) as JsonObject;
}

/** Most objects are Nodes and Services, whose claims say nothing of other objects. */
const claimsOf = (object: Neighbour, neighbours: Neighbours) =>
  object.claims.some(({ rule }) => rule.reads.objects) ? object.claimsAmong(neighbours) : object.claims;

/** A claim in the role `defaults` stands for the role in its details, unless another claim has that role. */
function withDefaults(claims: Claimed[]): Claimed[] {
  const [defaults, stated] = partition(claims, ({ rule }) => rule.role === DEFAULTS);
  // A field that holds a placeholder is written, and claims nothing.
  const written = defaults.filter(
    ({ holder, path }) => getPath(holder.document, [...specPathOf(holder.resource), ...path]) !== undefined,
  );
  const known = new Set([...stated, ...written].map(roleOf));
  return [...stated, ...defaults.filter((each) => !known.has(roleOf(each)))];
}

const roleOf = ({ rule, details }: Claimed) => (rule.role === DEFAULTS ? textOf(details.role)! : rule.role);

type OwnedBy = (claims: Claimed[]) => Owned;

function providersIn(claims: Claimed[], ownedBy: OwnedBy): NetworkMap['providers'] {
  const providers = grouped(claims, ({ value }) => [value]).flatMap((all) => {
    const versioned = all.filter(({ details }) => details.version);
    return grouped(versioned.length > 0 ? versioned : all, ({ details }) => [details.version]).map((same) => ({
      name: same[0]!.value as string,
      version: textOf(same[0]!.details.version),
      ...ownedBy(same),
      isDefault: undefined,
    }));
  });
  return sortBy(providers, 'name', 'version');
}

function rangesIn(claims: Claimed[], ownedBy: OwnedBy, isExact: boolean): MappedRange[] {
  const fields = grouped(claims, ({ holder, rule, path }) => [holder.resource.name, holder.key, rule.id, path]);
  const rows = grouped(fields, (field) => [roleOf(field[0]!), field.map(({ value }) => value)]).map((same) => {
    const [field] = same as [Claimed[]];
    const { used, capacity, unit } = field[0]!.details;
    const room = capacity ? { used: Number(used), isExact, capacity, unit: unit as string } : undefined;
    return {
      ranges: field.map(({ value }) => value as string),
      role: roleOf(field[0]!),
      room,
      ...ownedBy(same.flat()),
      ...(field[0]!.rule.role === DEFAULTS && { isDefault: true }),
    };
  });
  return rows.sort((a, b) => inAddressOrder(addressesOf(a.ranges[0]!), addressesOf(b.ranges[0]!)));
}

function mtusIn(claims: Claimed[], ownedBy: OwnedBy): NetworkMap['mtus'] {
  const known = claims.filter(({ details }) => typeof details.mtu === 'number');
  const mtus = grouped(known, ({ value, details }) => [value, details.mtu, details.what]).map((same) => {
    const [{ value, details }] = same as [Claimed];
    return { layer: value as string, mtu: details.mtu as number, what: textOf(details.what), ...ownedBy(same) };
  });
  return sortBy(mtus, ({ layer }) => LAYERS.indexOf(layer), 'what');
}

function missingKinds({ rules }: Cluster, neighbours: Neighbours, judgements: Judgement[]): string[] {
  const checks = [...new Set(judgements.map(({ target }) => target.resource))].flatMap((resource) => resource.checks);
  return rules.program.resources
    .filter(({ readOnly, filesOnly, name }) => readOnly && !filesOnly && neighbours.of(name).all.length === 0)
    .filter((resource) => checks.some(({ reads }) => readsObjectsOf(reads, resource)))
    .map(({ kind }) => kind);
}
