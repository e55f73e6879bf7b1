/** What changed in a managed or guarded object, as far as that can be said without free text. */
import { revertCommand } from '../../change/commands.js';
import { HIDDEN, visibleSpec, withFreeText } from '../../change/free-text.js';
import { type KnownObject, metadataOf, specIn } from '../../change/identity.js';
import type { Rules } from '../../engine/rules.js';
import type { Resource } from '../../language/program.js';
import { fieldsOf, patternOf } from '../../language/types.js';
import { visibleChanges } from '../../report/account.js';
import { showValue } from '../../values/display.js';
import { equal, keysOf } from '../../values/edits.js';
import { formatPath, type Json, type JsonObject, type Path } from '../../values/json.js';
import type { LiveObject } from '../cluster/objects.js';
import { type Probe, PROBES } from '../traffic/traffic.js';
import type { FieldChange, Version } from './change-log.js';

const MOST_FIELDS = 20;
const LONGEST_PATH = 200;
const LONGEST_UNDO = 2000;

/** The words in which a field's name or description speaks of each probe. */
const TOPICS: Record<Probe, RegExp> = {
  pod: /\b(tunnel|overlay|encapsulat|encrypt|rout(e|ing)|packet)/i,
  size: /mtu|\b(tunnel|encapsulat|encrypt)/i,
  service: /\bservice/i,
  nodePort: /node[ -]?port/i,
  dns: /dns/i,
  api: /api[ -]?server/i,
};

export interface Difference {
  path: Path;
  from?: Json;
  to?: Json;
}

export const differences = (from: Json | undefined, to: Json | undefined, path: Path): Difference[] =>
  equal(from, to) ? [] : visibleChanges(from, to, path);

export const shown = (changes: Difference[]): FieldChange[] =>
  changes.slice(0, MOST_FIELDS).map(({ path, from, to }) => ({
    path: formatPath(path).slice(0, LONGEST_PATH),
    ...(!(from === HIDDEN && to === HIDDEN) && { from: showValue(from), to: showValue(to) }),
  }));

export const versionOf = (object: KnownObject): Version => ({
  labels: metadataOf(object).labels as JsonObject | undefined,
  fields: visibleSpec(object.resource, specIn(object)),
});

/** An earlier version of `now`. Its free text is not stored, so it is taken to be the same. */
export function restored(now: LiveObject, { labels, fields }: Version): LiveObject {
  const { resource, value } = now;
  const spec = withFreeText(resource.schema, fields, specIn(now));
  return { ...now, value: { ...value, metadata: { ...metadataOf(now), labels }, [resource.root ?? 'spec']: spec } };
}

function topicsOf({ schema }: Resource, paths: Path[]): Probe[] {
  const docs = new Map([...fieldsOf(schema)].map(([pattern, { doc }]) => [pattern.join(), doc]));
  const texts = paths.map((path) => `${path.at(-1)} ${docs.get(patternOf(schema, path).join()) ?? ''}`);
  return PROBES.filter((probe) => texts.some((text) => TOPICS[probe].test(text)));
}

/** A document that appears whole is compared field by field, so that each has its name. */
const leaves = (change: Difference): Difference[] => {
  const { path, from, to } = change;
  const isGroup = (side: Json | undefined) => side === undefined || (typeof side === 'object' && !Array.isArray(side));
  if (!isGroup(from) || !isGroup(to) || equal(from ?? {}, to ?? {})) return [change];
  return visibleChanges(from ?? {}, to ?? {}, path).flatMap(leaves);
};

/** `isExact` says that `was` was seen whole, so that a change to its free text shows. */
export function editOf(rules: Rules, now: LiveObject, was: LiveObject, isExact: boolean) {
  const { resource } = now;
  const root = resource.root ?? 'spec';
  const [before, after] = [was, now].map(versionOf) as [Version, Version];
  const [oldSpec, newSpec] = [was, now].map((each) => ({ ...(specIn(each) as JsonObject), ...each.undeclared }));
  const declared = equal(before.fields, after.fields)
    ? []
    : visibleChanges(before.fields, after.fields, []).flatMap(leaves);
  const named = declared.filter(({ path }) => path.length > 0);
  const hidden = keysOf(oldSpec!, newSpec!)
    .filter((key) => isExact && !equal(oldSpec![key], newSpec![key]) && !named.some(({ path }) => path[0] === key))
    .map((key) => ({ path: [key], from: HIDDEN, to: HIDDEN }));
  const inSpec = [...named, ...hidden];
  const changes = [
    ...inSpec.map((change) => ({ ...change, path: [root, ...change.path] })),
    ...differences(before.labels ?? {}, after.labels ?? {}, ['metadata', 'labels']),
  ];
  if (changes.length === 0) return undefined;
  const { command } = revertCommand(rules, now, was) ?? {};
  return {
    paths: changes.map(({ path }) => path),
    fields: shown(changes),
    topics: topicsOf(
      resource,
      inSpec.map(({ path }) => path),
    ),
    undo: command && command.length <= LONGEST_UNDO ? command : undefined,
  };
}
