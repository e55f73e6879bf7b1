/**
 * Most rules have nothing to say about most configs, and walking one costs more than its expression does. So a batch of
 * rules is also compiled as one function, which passes over those that hold, writes the fills that raise no question, and
 * stops at any other rule. Only the walk reports, and a property test holds the two to the same decisions.
 */
import type { Fill, Policy } from '../../language/program.js';
import { isStructured } from '../../language/types.js';
import { setKey } from '../../values/json.js';
import { js, lines, literal, MOST_NAMED, type Code } from './code.js';
import type { Origin } from '../decision.js';
import type { Frame, World } from '../frame.js';
import { Each, type Prepared } from '../prepared.js';
import { newReading } from '../reading.js';
import { isFixed, Translation, type Store, type Surroundings } from './translate.js';
import { same } from '../values.js';

/** Starts at the rule `from`, and gives the first that needs the walk, or the number of rules. */
export type Shortcut = (
  frame: Frame,
  world: World,
  from: number,
  affected: Uint8Array | undefined,
  origins: Record<string, Origin>,
) => number;

const STOP = js`return at;`;

export function compileShortcut(rules: readonly Prepared[], surroundings: Surroundings): Shortcut {
  const code = new Translation(surroundings);
  const cases = rules.map(
    (prepared, at) => js`case ${at}:
      at = ${at};
      if (affected !== undefined && affected[${prepared.number}] !== 0) ${STOP}
      ${passOver(code, prepared)}
      if (f.assumed.length > 0) ${STOP}`,
  );
  return code.finish(
    [js`f`, js`w`, js`at`, js`affected`, js`origins`],
    js`try { switch (at) { ${lines(cases)} } } catch { ${STOP} } return ${rules.length};`,
  );
}

const inRecord = (code: Translation, write: () => Code) => code.inWorld(js`w.previous`, write);

/** The statement for a rule, from its step at `depth` inwards. */
function passOver(code: Translation, prepared: Prepared, depth = 0): Code {
  const { rule, steps } = prepared;
  const step = steps[depth];
  if (!step) return js`if (!${isSettled(code, prepared)}) ${STOP}`;
  const inner = () => passOver(code, prepared, depth + 1);
  if (step instanceof Each) {
    const items = code.place(step.list);
    if (rule.kind !== 'require' && rule.kind !== 'warn') return js`if (${items} !== undefined) ${STOP}`;
    return js`{
      const items = ${items};
      if (items !== undefined) {
        if (!Array.isArray(items)) ${STOP}
        for (let index = 0; index < items.length; index++) {
          if (${code.use(step)}.enter(f, items, index) === null) ${STOP}
          ${inner()}
        }
      }
    }`;
  }
  const holds = () => code.term(step.when);
  const compares = (rule.kind === 'freeze' || rule.kind === 'guard') && !step.own;
  return js`if (${compares ? js`${holds()} && ${inRecord(code, holds)}` : holds()}) { ${inner()} }`;
}

function isSettled(code: Translation, prepared: Prepared): Code {
  const { rule } = prepared;
  if (rule.kind === 'require' || rule.kind === 'warn') return code.term(rule.condition);
  return 'value' in rule ? isFilled(code, prepared as Prepared<Fill>) : isUnchanged(code, prepared as Prepared<Policy>);
}

function isUnchanged(code: Translation, { rule, type, parent: above }: Prepared<Policy>): Code {
  const parent = () => code.place(above);
  const field = () => code.place(rule.place);
  const isSame = code.call(same, field(), inRecord(code, field), code.use(type), js`f`);
  return js`(${parent()} === undefined || ${inRecord(code, parent)} === undefined || ${isSame})`;
}

function isFilled(code: Translation, prepared: Prepared<Fill>): Code {
  const { rule, type } = prepared;
  const { kind, place } = rule;
  const field = () => code.place(place);
  const isIdle = kind === 'normalize' ? js`(${field()} === undefined)` : js`(${field()} !== undefined)`;
  if (isStructured(type)) return isIdle;
  const store: Store = (object, name, value) =>
    prepared.resource.fills.length > MOST_NAMED || name in Object.prototype
      ? code.call(setKey, object, literal(name), value)
      : js`(${object}[${literal(name)}] = ${value})`;

  return code.borrowing(2, (value, carried) => {
    // Undefined if it does not fit the field.
    const read = code.call(prepared.read, code.term(rule.value), code.call(newReading));
    const computed = isFixed(rule.value) ? js`(${code.keep()} ??= ${read})` : read;
    if (kind === 'normalize') return js`(${isIdle} || ${computed} === ${field()})`;

    const write = (from: Origin['from']) => {
      const origin = store(js`origins`, prepared.path, js`{ from: ${literal(from)}, rule: ${literal(rule.id)} }`);
      return js`f.assumed.length === 0 && (${code.assign(place.pattern, value, store)}, w.applied || ${origin}, true)`;
    };
    const byDefault = js`(${value} = ${computed}) !== undefined && ${write('default')}`;
    if (kind === 'default') return js`(${isIdle} || (${byDefault}))`;
    // Keeping a value that differs from a constant default is worth a warning.
    const kept = js`(${value} = ${carried}, ${prepared.isConstant ? js`${value} === ${computed}` : js`true`}) && ${write('carried')}`;
    const hasRecord = js`(${carried} = w.previous && ${inRecord(code, field)}) !== undefined`;
    return js`(${isIdle} || (${hasRecord} ? ${kept} : ${byDefault}))`;
  });
}
