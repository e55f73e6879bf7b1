/** What terms read. This decides the order of fills, the field that a finding names, and which rules bad input skips. */
import { conditionsIn, type Definition, type Enclosure, type Reads, type Resource, type Term } from './program.js';
import { operandsOf } from './subterms.js';

type World = Reads['fields'][number]['world'];

/** Whether a change to an object of the resource can change the result. */
export const readsObjectsOf = ({ objects, roles }: Reads, resource: Resource): boolean =>
  objects?.includes(resource.name) === true ||
  (roles !== undefined && resource.claims.some(({ role }) => roles.includes(role)));

export function readsOf(
  definitions: readonly Definition[],
  terms: readonly Term[],
  within: readonly Enclosure[] = [],
  already?: Reads,
): Reads {
  const fields = new Map<string, Reads['fields'][number]>();
  const facts = new Set(already?.facts);
  const objects = new Set(already?.objects);
  const roles = new Set(already?.roles);
  const entered = new Set<string>();
  let history = already?.history ?? false;
  let metadata = already?.metadata ?? false;

  const add = (read: Reads['fields'][number]) => fields.set(JSON.stringify(read), read);
  already?.fields.forEach(add);
  // A stack instead of recursion: a chain of definitions can be far deeper than any one expression.
  const pending: [Term, World][] = [];
  const push = (next: readonly Term[], world: World) =>
    pending.push(...next.map((term): [Term, World] => [term, world]).reverse());

  push([...terms, ...conditionsIn(within)], 'now');
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [term, world] = next;
    history ||= term.op === 'previous' || term.op === 'changed';
    metadata ||= term.op === 'metadata';
    if ('resource' in term) objects.add(term.resource);
    if (term.op === 'claims') roles.add(term.role);
    if (term.op === 'field') add({ place: term.place, world, how: 'value' });
    else if (term.op === 'has' && term.of.op === 'field') add({ place: term.of.place, world, how: 'has' });
    else if (term.op === 'fact') facts.add(term.name);
    else if (term.op === 'previous' || term.op === 'given') push([term.of], term.op);
    else {
      if (term.op === 'changed' && world !== 'previous') push([term.of], 'previous');
      if (term.op === 'definition' && !entered.has(`${term.index} ${world}`)) {
        entered.add(`${term.index} ${world}`);
        const { body, when } = definitions[term.index]!;
        // Its conditions come last of all, so that the first field read is one that the rule is about.
        pending.unshift(...when.map((condition): [Term, World] => [condition, world]));
        push([body], world);
      }
      push(operandsOf(term), world);
    }
  }
  for (const each of within) if ('each' in each) add({ place: each.each, world: 'now', how: 'items' });
  const reads: Reads = { fields: [...fields.values()], facts: [...facts], history };
  if (objects.size + roles.size > 0) reads.objects = [...objects];
  if (roles.size > 0) reads.roles = [...roles];
  if (metadata) reads.metadata = true;
  return reads;
}
