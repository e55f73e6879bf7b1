/** The fill phase, mirrored. Each fill makes a new view of the config from the one before it, in the engine's order. */
import memoize from 'lodash/memoize.js';
import { conditionsIn, type Fill } from '../language/program.js';
import { isStructured, ITEM, typeAt, type Pattern, type Type } from '../language/types.js';
import { ABSENT, FALSE, marked, unknown, type Expression } from './cel.js';
import { and, not } from './logic.js';
import { read } from './cel-read.js';
import { choose, get, isPresent, itemsOf, keysOf, replaced, type Shape } from './shapes.js';
import { condition, present, valueAt, worldOf, type CelScope } from './terms.js';

export function fill(scope: CelScope, rule: Fill): CelScope {
  const now = worldOf(rewrite(scope, rule, scope.now.spec, 0), scope.now);
  return { ...scope, now, world: now };
}

/** `object` is the spec or an item, at this depth of the fill's path. */
function rewrite(scope: CelScope, rule: Fill, object: Shape, depth: number): Shape {
  const { pattern } = rule.place;
  const type = typeAt(scope.schema, pattern.slice(0, depth))!;
  const end = pattern.indexOf(ITEM, depth);
  if (end < 0) return write(scope, rule, object, type, pattern.slice(depth));

  const list = pattern.slice(0, end);
  const each = rule.within.findLast((step) => 'each' in step && step.each.pattern.join() === list.join());
  const inItem = (item: Shape, key: Expression) => {
    if (!each || !('each' in each)) return unknown(`${rule.id} fills an item that it does not loop over`);
    const cursors = { ...scope.cursors, [each.cursor]: { list: each.each, key, item } };
    return rewrite({ ...scope, cursors }, rule, item, end + 1);
  };
  return replaced(object, type, pattern.slice(depth, end), (old): Shape => {
    if (typeAt(scope.schema, list)?.kind === 'list') {
      const { source, item } = itemsOf(old);
      return { is: 'items', source, item: (raw, index) => inItem(item(raw, index), index) };
    }
    const entry = (key: Expression) => choose(isPresent(get(old, key)), inItem(get(old, key), key), ABSENT);
    return { is: 'entries', present: () => isPresent(old, 'map'), keys: () => keysOf(old), get: entry };
  });
}

function write(scope: CelScope, rule: Fill, object: Shape, objectType: Type, path: Pattern): Shape {
  const type = typeAt(objectType, path)!;
  const applies = memoize(() =>
    rule.within.every((step) => 'when' in step || step.cursor in scope.cursors)
      ? and(...conditionsIn(rule.within).map((term) => condition(term, scope)))
      : unknown(`${rule.id} fills one field from a loop`),
  );
  const value = memoize(() => (applies().is === 'unknown' ? applies() : valueOf(scope, rule, type)));
  const filled = (old: Shape) => {
    const given = isPresent(old, type.kind);
    const writes = and(applies(), rule.kind === 'normalize' ? given : not(given));
    const result = writes.is === 'known' && !writes.value ? old : choose(writes, value(), old);
    return result.is === 'code' ? marked(result, { name: path.at(-1) }) : result;
  };
  const creates = () => {
    if (rule.kind === 'normalize') return FALSE;
    return type.kind === 'list' ? and(applies(), isPresent(value(), 'list')) : applies();
  };
  return replaced(object, objectType, path, filled, memoize(creates));
}

function valueOf(scope: CelScope, { kind, place, value }: Fill, type: Type): Shape {
  const { previous } = scope.now;
  const carried = kind === 'carry' && previous ? valueAt({ ...scope, world: previous }, place) : ABSENT;
  const carries = isPresent(carried, type.kind);
  if (carries.is === 'known' && carries.value) return carried;
  const computed = present(value, scope);
  // What a rule computes is read like input, which changes nothing in a scalar of the field's own type.
  const isCanonical = value.type === type.kind && type.kind !== 'enum' && !isStructured(type);
  return choose(carries, carried, isCanonical ? computed : read(computed, type));
}
