/** A resource's rules, in the phases in which they run. */
import type { Check, Claim, Fill, Policy, Program, Resource } from '../language/program.js';
import { fieldOf, fieldsOf, ITEM, STATUS, type Pattern, type Type } from '../language/types.js';
import { Prepared, type Placed } from './prepared.js';
import { readerOf } from './read.js';
import type { Reader } from './reading.js';

export interface Phases {
  resource: Resource;
  read: Reader;
  /** Where its views and its status are, which an expressed config leaves out. */
  views: Pattern[];
  fills: Prepared<Fill>[];
  checks: Prepared<Check>[];
  policies: Prepared<Policy>[];
  removals: Prepared<Check | Policy>[];
  claims: Prepared<Claim>[];
}

export function phasesOf(resource: Resource, program: Program): Phases {
  const prepare = <R extends Placed>(rules: R[]) => rules.map((rule) => new Prepared(rule, resource, program));
  return {
    resource,
    read: readerOf(resource.schema, resource.site),
    views: [
      ...(fieldOf(resource.schema, STATUS) ? [[STATUS]] : []),
      ...viewsIn(resource.schema, []),
      ...[...fieldsOf(resource.schema)].flatMap(([at, { type }]) => viewsIn(type, at)),
    ],
    claims: prepare(resource.claims),
    fills: prepare(resource.fills),
    checks: prepare(resource.checks.filter(({ removal }) => !removal)),
    policies: prepare(resource.policies.filter(({ kind, removal }) => kind !== 'mutable' && !removal)),
    removals: prepare([...resource.checks, ...resource.policies].filter(({ removal }) => removal)),
  };
}

function viewsIn(type: Type, at: Pattern): Pattern[] {
  if ('of' in type) return viewsIn(type.of, [...at, ITEM]);
  return type.kind === 'object' ? (type.views ?? []).map(({ name }) => [...at, name]) : [];
}
