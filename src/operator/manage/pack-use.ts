/** What a config takes from each rule pack. It is stored, so that a pack that has gone missing is known to be needed. */
import isEqual from 'lodash/isEqual.js';
import type { Decision } from '../../engine/decision.js';
import { applies, resume } from '../../engine/outputs.js';
import type { Rules } from '../../engine/rules.js';
import type { Resource } from '../../language/program.js';
import type { Site } from '../../language/source.js';
import { fieldsOf, ITEM, type Pattern } from '../../language/types.js';
import { packOf } from '../../rulebook/rule-pack.js';
import { getKey, getPath, type Json, type JsonObject } from '../../values/json.js';

export interface PackUse {
  name: string;
  /** The fields that it declares. */
  fields: Pattern[];
  /** For each component that it deploys, the values that selected it, such as the provider's type. */
  selectors: [Pattern, Json][][];
  /** The ids of its rules that can refuse a config. Release 0.1.0 did not store them. */
  rules?: string[];
}

const refusing = ({ checks, policies }: Resource) =>
  [...checks, ...policies].filter(({ kind, waiver }) => kind !== 'warn' && kind !== 'mutable' && !waiver);

export function packsUsed(rules: Rules, decision: Decision): PackUse[] {
  const { resource, frame } = resume(rules, decision);
  const packAt = (site?: Site) => site && packOf(rules.program.sources[site[0]]!.name);
  // A rule from a built-in mixin is the pack's if the pack includes it.
  const holders = new Map(rules.program.rulesets.map(({ name, source }) => [name, packAt([source, 0, 0])]));
  const names = new Set(rules.program.sources.flatMap(({ name }) => packOf(name) ?? []));
  return [...names].map((name) => ({
    name,
    fields: [...fieldsOf(resource.schema)].filter(([, { site }]) => packAt(site) === name).map(([pattern]) => pattern),
    selectors: resource.deploys
      .filter((deploy) => packAt(deploy.site) === name && !deploy.patch && applies(rules, deploy, frame))
      .map(({ reads }) =>
        reads.fields
          .filter(({ how }) => how === 'value')
          .map(({ place }): [Pattern, Json] => [place.pattern, getPath(decision.expressed, place.pattern) ?? null]),
      )
      .filter((values) => values.length > 0),
    rules: refusing(resource)
      .filter(({ ruleset }) => holders.get(ruleset) === name)
      .map(({ id }) => id),
  }));
}

export function absentPacks(rules: Rules, used: PackUse[]): PackUse[] {
  const present = new Set(rules.program.sources.map(({ name }) => packOf(name)));
  return used.filter(({ name }) => !present.has(name));
}

/** For each pack that has gone, or has a new version, the rules of its own that no longer refuse anything. */
export function liftedRules(resource: Resource, used: PackUse[]): { name: string; rules: string[] }[] {
  const present = new Set(refusing(resource).map(({ id }) => id));
  return used
    .map(({ name, rules = [] }) => ({ name, rules: rules.filter((id) => !present.has(id)) }))
    .filter(({ rules }) => rules.length > 0);
}

function sets(value: Json | undefined, [key, ...rest]: Pattern): boolean {
  if (key === undefined || value === undefined || value === null) return value !== undefined && value !== null;
  return key === ITEM && typeof value === 'object'
    ? Object.values(value).some((item) => sets(item, rest))
    : sets(getKey(value, key), rest);
}

/**
 * Whether the config still sets one of the pack's fields, or still selects one of its components. A selector is looked
 * for in the applied config too: that stays in force if the edit that drops it is refused.
 */
export function isNeeded({ fields, selectors }: PackUse, spec: JsonObject, applied: JsonObject | undefined): boolean {
  const selects = (config?: JsonObject) =>
    selectors.some((values) => values.every(([pattern, value]) => isEqual(getPath(config, pattern) ?? null, value)));
  return fields.some((pattern) => sets(spec, pattern)) || selects(spec) || selects(applied);
}
