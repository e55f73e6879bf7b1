/** Equality by meaning, as the engine's `same` has it. */
import { newMeter, same as sameValues } from '../engine/values.js';
import { fieldOf, fieldsOf, isStructured, type Type } from '../language/types.js';
import { getKey, type Json } from '../values/json.js';
import { cel, known, unknown, type Expression } from './cel.js';
import { and, equal, or } from './logic.js';
import { every, get, isPresent, itemAt, keysOf, namesOf, orEmpty, sizeOf, some, whole, type Shape } from './shapes.js';

const isKeyed = (type: Type) => type.kind === 'list' && type.key !== undefined;

export function same(a: Shape, b: Shape, type: Type | undefined): Expression {
  if (a.is === 'known' && b.is === 'known') return known(sameValues(a.value, b.value, type, newMeter()));
  if (a.is === 'known') return same(b, a, type);
  if (a.is === 'unknown') return a;
  if (type?.kind === 'list') return sameList(a, orEmpty(b), type);
  if (type?.kind === 'object') return sameObject(a, b, type);
  if (type?.kind === 'map') {
    const entries = every(keysOf(b), (key) => same(get(a, whole(key)), get(b, whole(key)), type.of));
    return and(samePresence(a, b), equal(sizeOf(keysOf(a)), sizeOf(keysOf(b))), entries);
  }
  if (type && !isStructured(type)) return equal(whole(a), whole(b));
  const [left, right] = [whole(a), whole(b)];
  const structured = [left, right].map((side) => cel`type(dyn(${side})) in [dyn(list), dyn(map)]`);
  return or(cel`dyn(${left}) == ${right}`, and(or(...structured), unknown('it compares values of no declared type')));
}

const samePresence = (a: Shape, b: Shape) => equal(isPresent(a, 'object'), isPresent(b, 'object'));

function sameList(a: Shape, b: Shape, { of, key }: Type & { kind: 'list' }): Expression {
  const sizes = equal(sizeOf(a), sizeOf(b));
  if (b.is === 'known' && (b.value as Json[]).some((item) => key !== undefined && getKey(item, key) === undefined))
    return unknown('an item of the applied record has no key');
  if (key !== undefined)
    return and(
      sizes,
      every(b, (old) => some(a, (item) => same(item, old, of))),
    );
  if (!isStructured(of)) return cel`${whole(orEmpty(a))} == ${whole(b)}`;
  return and(
    sizes,
    every(b, (old, at) => same(itemAt(a, at), old, of)),
  );
}

function sameObject(a: Shape, b: Shape, type: Type): Expression {
  const [left, right] = [namesOf(a), namesOf(b)];
  if (left && right) {
    const fields = [...new Set([...left, ...right])].map((name) =>
      same(get(a, known(name)), get(b, known(name)), fieldOf(type, name)?.type),
    );
    return and(samePresence(a, b), ...fields);
  }
  const hasKeyedList = [...fieldsOf(type)].some(([, field]) => isKeyed(field.type));
  return hasKeyedList ? unknown('it compares computed objects that hold keyed lists') : equal(whole(a), whole(b));
}
