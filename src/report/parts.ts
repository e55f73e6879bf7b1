/** The values of the parts of an expression, in its author's own words. */
import { HIDDEN, mayHoldFreeText } from '../change/free-text.js';
import type { Frame } from '../engine/frame.js';
import type { Rules } from '../engine/rules.js';
import { isPresent } from '../engine/values.js';
import { FUNCTIONS } from '../language/functions.js';
import type { Term } from '../language/program.js';
import { operandsOf } from '../language/subterms.js';
import { readsOf } from '../language/reads.js';
import { getKey } from '../values/json.js';
import { showValue } from '../values/display.js';
import { tryTerm } from './trace.js';

const MOST_PARTS = 8;
const LONGEST_WORDS = 100;
/** How many named conditions are opened, one inside the other. */
const DEPTH = 2;

export const wordsOf = (rules: Rules, { site }: Term): string => rules.textAt(site).replace(/\s+/g, ' ');

const isAssumed = (rules: Rules, term: Term, { facts }: Frame) =>
  term.op === 'fact' &&
  getKey(facts, term.name) === undefined &&
  rules.program.facts.some(({ name, fallback }) => name === term.name && fallback !== undefined);

/** A term's value as it may be printed. Numbers, flags and addresses say nothing of the text that they came from. */
function show(rules: Rules, term: Term, { now }: Frame, value: unknown): string {
  const resource = rules.resource(now.resource ?? '');
  const { fields, metadata } = readsOf(rules.program.definitions, [term]);
  const isFree =
    ['string', 'any', 'list', 'map', 'object'].includes(term.type) &&
    ((metadata && term.type !== 'string') ||
      fields.some(({ place, how }) => how === 'value' && resource && mayHoldFreeText(resource, place.pattern)));
  return isFree && value !== undefined ? HIDDEN : showValue(value);
}

/** Lines such as `inUse is 1400`, for the parts that decided the result. */
export function partsOf(rules: Rules, condition: Term, frame: Frame, world = frame.now): string[] {
  const lines = new Set<string>();
  const valueOf = (term: Term) => tryTerm(rules, term, frame, world)?.value;
  const say = (term: Term, more = '') => {
    const [found, words] = [tryTerm(rules, term, frame, world), wordsOf(rules, term)];
    // That the whole condition is false goes without saying.
    if (
      !found ||
      (words === wordsOf(rules, condition) && term.type === 'bool' && !more && /\W/.test(words.replaceAll('.', '')))
    )
      return;
    const value = isPresent(found.value) ? show(rules, term, frame, found.value) : 'unset';
    const short = words.length > LONGEST_WORDS ? `${words.slice(0, LONGEST_WORDS - 1)}…` : words;
    const name = short === '.' ? 'the value (.)' : short;
    if (words !== value) lines.add(`${name} is ${value}${isAssumed(rules, term, frame) ? ' (assumed)' : ''}${more}`);
  };

  function visit(term: Term, depth: number): void {
    const below = (terms: Term[]) => terms.forEach((each) => visit(each, depth));
    switch (term.op) {
      case 'value':
        return;
      case 'and':
      case 'or': {
        // The operand that settles it is the whole reason.
        const settling = operandsOf(term).find((each) => valueOf(each) === (term.op === 'or'));
        return below(settling ? [settling] : operandsOf(term));
      }
      case 'if':
        return below([term.condition, valueOf(term.condition) ? term.then : term.else]);
      case '??':
        return say(term);
      case 'changed': {
        const before = show(rules, term.of, frame, valueOf({ ...term, op: 'previous' }));
        return say(term, valueOf(term) ? `: from ${before} to ${show(rules, term.of, frame, valueOf(term.of))}` : '');
      }
      case 'loop':
        return say(term, culprit(term));
      case 'definition': {
        const { body, parameters } = rules.program.definitions[term.index]!;
        say(term);
        if (term.type === 'bool' && depth < DEPTH && parameters.length === 0) visit(body, depth + 1);
        return below(term.args);
      }
      case 'call':
        if (Object.hasOwn(FUNCTIONS, term.name)) say(term);
        return below(term.args);
      case '+':
      case '-':
      case '*':
      case '/':
      case '%':
        if (operandsOf(term).some(({ op }) => op !== 'value')) say(term);
        return below(operandsOf(term));
      case 'field':
      case 'fact':
      case 'variable':
      case 'cursorKey':
      case 'index':
      case 'previous':
      case 'given':
        return say(term);
      default:
        return below(operandsOf(term));
    }
  }

  /** The first item that makes an `all` false, or an `any` true. */
  function culprit(term: Term & { op: 'loop' }): string {
    const wanted = term.name === 'any';
    if ((term.name !== 'all' && !wanted) || valueOf(term) !== wanted) return '';
    let found: unknown;
    rules.terms.some(term.loop, frame, world, (item) => {
      found = item;
      return valueOf(term.body) === wanted;
    });
    return `, for ${show(rules, term.loop.source, frame, found)}`;
  }

  visit(condition, 0);
  return [...lines].slice(0, MOST_PARTS);
}

/** Arithmetic with each name followed by its value: `hostMTU 1500 - overhead 100`. Anything else is left in its words. */
export function formulaOf(rules: Rules, term: Term, frame: Frame): string {
  const words = wordsOf(rules, term);
  if (term.op === 'fact' || term.op === 'field' || term.op === 'definition') {
    const value = show(rules, term, frame, tryTerm(rules, term, frame)?.value);
    return `${words.replace(/^facts\./, '')} ${value}${isAssumed(rules, term, frame) ? ' (assumed)' : ''}`;
  }
  if (!['+', '-', '*', '/', '%'].includes(term.op)) return words;
  const [left, right] = operandsOf(term).map((operand) => {
    const formula = formulaOf(rules, operand, frame);
    return 'left' in operand ? `(${formula})` : formula;
  });
  return `${left} ${term.op} ${right}`;
}
