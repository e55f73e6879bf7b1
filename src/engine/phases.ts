/** A resource's rules, in the phases in which they run. */
import type { Check, Fill, Policy, Program, Resource } from '../language/program.js';
import { fieldsOf, ITEM, type Pattern, type Type } from '../language/types.js';
import { Prepared, type Placed } from './prepared.js';
import { readerOf } from './read.js';
import type { Reader } from './reading.js';

export interface Phases {
  resource: Resource;
  read: Reader;
  /** Where its views are, which an expressed config leaves out. */
  views: Pattern[];
  fills: Prepared<Fill>[];
  checks: Prepared<Check>[];
  policies: Prepared<Policy>[];
  removals: Prepared<Check | Policy>[];
}

export function phasesOf(resource: Resource, program: Program): Phases {
  const prepare = <R extends Placed>(rules: R[]) => rules.map((rule) => new Prepared(rule, resource, program));
  return {
    resource,
    read: readerOf(resource.schema, resource.site),
    views: [
      ...viewsIn(resource.schema, []),
      ...[...fieldsOf(resource.schema)].flatMap(([at, { type }]) => viewsIn(type, at)),
    ],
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
