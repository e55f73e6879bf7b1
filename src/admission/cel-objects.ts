/** What a guarded object's rules read beyond its fields. The other objects are written into the policy, as they are now. */
import type { TermOf } from '../language/program.js';
import { cel, known, loop, marked, TRUE, unknown, type Expression } from './cel.js';
import { rangeOverlaps } from './cel-addresses.js';
import { and, either, equal } from './logic.js';
import { OBJECT, OLD_OBJECT } from './request.js';
import { getIn, isPresent, objectOf, orEmpty, some, whole, type Shape } from './shapes.js';
import type { CelScope } from './terms.js';

/** The most objects that one policy holds. */
export const MOST_NEIGHBOURS = 200;

const UNKNOWN = unknown(`it reads other objects, which are not known here or are over ${MOST_NEIGHBOURS}`);

export function metadata({ world }: CelScope): Shape {
  const written = (key: string) => whole(getIn(world.applied ? OLD_OBJECT : OBJECT, ['metadata', key]));
  const orNone = (map: Expression) => marked(either(isPresent(map, 'map'), map, known({})), { nullable: false });
  return objectOf(
    ['name', 'namespace', 'labels', 'annotations'],
    () => TRUE,
    (key) => (key.endsWith('s') ? orNone(written(key)) : written(key)),
  );
}

export const others = ({ resource }: TermOf<'others'>, { neighbours, resource: own }: CelScope): Shape =>
  neighbours && resource !== own ? known(neighbours.others(resource)) : UNKNOWN;

/** `own` is the argument's value for the object that is judged. */
export function conflict(term: TermOf<'conflict'>, own: Shape, { neighbours }: CelScope): Shape {
  if (!neighbours) return UNKNOWN;
  const held = [...neighbours.valuesOf(term)].flatMap(([namespace = '', holdings]) =>
    holdings.map(({ name, value }) => [namespace, name, value]),
  );
  const values = term.of.type === 'list' ? orEmpty(own) : either(isPresent(own), cel`[${whole(own)}]`, known([]));
  const isSibling = (entry: Expression) =>
    cel`${entry}[0] == ${OBJECT}.metadata[?"namespace"].orValue("") && ${entry}[1] != ${OBJECT}.metadata.?name.orValue("")`;
  const clash = (entry: Expression) => (value: Shape) =>
    (term.addresses ? rangeOverlaps : equal)(whole(value), cel`dyn(${entry}[2])`);
  const found =
    held.length === 0
      ? known([])
      : loop('filter', cel`dyn(${known(held)})`, (entry) => and(isSibling(entry), some(values, clash(entry))));
  const first = cel`${found}[0]`;
  const parts: Record<string, () => Expression> = {
    name: () => cel`${first}[1]`,
    value: () => cel`${first}[2]`,
    own: () => cel`${loop('filter', whole(values), clash(first))}[0]`,
  };
  return objectOf(
    Object.keys(parts),
    () => isPresent(found, 'list'),
    (name) => parts[name]!(),
  );
}
