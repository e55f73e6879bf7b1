/** A resource's rules, in the phases in which they run. */
import type { Check, Fill, Policy, Program, Resource } from '../language/program.js';
import { Prepared, type Placed } from './prepared.js';
import { readerOf } from './read.js';
import type { Reader } from './reading.js';

export interface Phases {
  resource: Resource;
  read: Reader;
  fills: Prepared<Fill>[];
  checks: Prepared<Check>[];
  policies: Prepared<Policy>[];
}

export function phasesOf(resource: Resource, program: Program): Phases {
  const prepare = <R extends Placed>(rules: R[]) => rules.map((rule) => new Prepared(rule, resource, program));
  return {
    resource,
    read: readerOf(resource.schema, resource.site),
    fills: prepare(resource.fills),
    checks: prepare(resource.checks),
    policies: prepare(resource.policies.filter(({ kind }) => kind !== 'mutable')),
  };
}
