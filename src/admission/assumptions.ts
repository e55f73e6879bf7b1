/** The engine refuses nothing on a guess. This finds, ahead of time, every rule that might rest on one. */
import type { Decision } from '../engine/decision.js';
import { conditionsIn, operandsOf } from '../language/program.js';
import type { Program, Reads, Resource, Term } from '../language/program.js';
import { readsOf } from '../language/reads.js';
import type { Pattern } from '../language/types.js';
import { getKey, getPath, overlap, type JsonObject } from '../values/json.js';
import type { Judged } from './refusals.js';

/** Returns a function that says why a rule must wait for a fact, if it must. */
export function assumptions(
  { definitions, facts: declared }: Program,
  { fills }: Resource,
  facts: JsonObject,
  record: Decision | undefined,
): (rule: Judged) => string | undefined {
  const assumed = new Set(declared.filter((fact) => fact.assumed).map(({ name }) => name));
  const guessed: { pattern: Pattern; reason: string }[] = [];
  const freshIn = new Map<number, string | undefined>();

  /** A fact that is read with `fresh` is measured after the change is stored, so no value of today says anything. */
  function freshFact(terms: Term[]): string | undefined {
    for (const term of terms) {
      if (term.op === 'fact' && term.fresh && assumed.has(term.name)) return term.name;
      if (term.op === 'definition' && !freshIn.has(term.index)) {
        const { body, when } = definitions[term.index]!;
        freshIn.set(term.index, freshFact([body, ...when]));
      }
      const found = (term.op === 'definition' ? freshIn.get(term.index) : undefined) ?? freshFact(operandsOf(term));
      if (found) return found;
    }
    return undefined;
  }

  function reasonOf(terms: Term[], reads: Reads): string | undefined {
    const fresh = freshFact(terms);
    if (fresh) return `it needs ${fresh} to be measured after the change`;
    const missing = reads.facts.find((name) => assumed.has(name) && getKey(facts, name) === undefined);
    if (missing) return `it needs ${missing}, which has not been measured`;
    const values = reads.fields.filter(({ how, world }) => how === 'value' && world !== 'given');
    return guessed.find(({ pattern }) => values.some(({ place }) => overlap(pattern, place.pattern)))?.reason;
  }

  for (const { kind, place, value, within } of fills) {
    const carried =
      kind === 'carry' && record?.needs.length === 0 && getPath(record.expressed, place.pattern) !== undefined;
    const terms = [...conditionsIn(within), ...(carried ? [] : [value])];
    const reason = reasonOf(terms, readsOf(definitions, terms));
    if (reason) guessed.push({ pattern: place.pattern, reason });
  }
  return ({ within, condition, reads }) =>
    reasonOf([...conditionsIn(within), ...(condition ? [condition] : [])], reads);
}
