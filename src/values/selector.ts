/** Label selectors: Kubernetes' two forms, which are objects, and Calico's, which is text. */
import { getKey, isObject, type Json, type JsonObject } from './json.js';

const TESTS = {
  has: () => true,
  in: (label: string, values: string[]) => values.includes(label),
  contains: (label: string, [part]: string[]) => label.includes(part!),
  starts: (label: string, [start]: string[]) => label.startsWith(start!),
  ends: (label: string, [end]: string[]) => label.endsWith(end!),
};

/** It holds only where the label is present. */
export interface LabelTest {
  key: string;
  test: keyof typeof TESTS;
  values: string[];
}

export type Selector = LabelTest | { all: Selector[] } | { any: Selector[] } | { not: Selector };

export function selects(selector: Selector, labels: JsonObject): boolean {
  if ('all' in selector) return selector.all.every((part) => selects(part, labels));
  if ('any' in selector) return selector.any.some((part) => selects(part, labels));
  if ('not' in selector) return !selects(selector.not, labels);
  const label = getKey(labels, selector.key);
  return typeof label === 'string' && TESTS[selector.test](label, selector.values);
}

export function keysIn(selector: Selector): string[] {
  if ('key' in selector) return [selector.key];
  return ('all' in selector ? selector.all : 'any' in selector ? selector.any : [selector.not]).flatMap(keysIn);
}

class BadSelector extends Error {}

/** Returns the selector, or why the value is not one. An absent or empty one selects everything. */
export function parseSelector(written: Json | undefined): { selector?: Selector; mistake?: string } {
  try {
    return { selector: typeof written === 'string' ? new TextSelector(written).parse() : ofObject(written ?? {}) };
  } catch (error) {
    if (error instanceof BadSelector) return { mistake: error.message };
    throw error;
  }
}

function ofObject(written: Json): Selector {
  if (!isObject(written)) throw new BadSelector('it is neither text nor an object');
  const { matchLabels = null, matchExpressions = null, ...rest } = written;
  if (Object.keys(rest).length === Object.keys(written).length) return { all: equalities(written) };
  const [stray] = Object.keys(rest);
  if (stray !== undefined) throw new BadSelector(`${stray} stands beside matchLabels or matchExpressions`);
  return { all: [...equalities(matchLabels ?? {}), ...[matchExpressions ?? []].flat().map(requirement)] };
}

function equalities(labels: Json): LabelTest[] {
  if (!isObject(labels)) throw new BadSelector('matchLabels is not a map');
  return Object.entries(labels).map(([key, value]) => {
    if (typeof value !== 'string') throw new BadSelector(`the value of ${key} is not a string`);
    return { key, test: 'in', values: [value] };
  });
}

function requirement(written: Json): Selector {
  const [key, operator] = [getKey(written, 'key'), getKey(written, 'operator')];
  const values = [getKey(written, 'values') ?? []].flat();
  if (typeof key !== 'string') throw new BadSelector('an item of matchExpressions has no key');
  if (!values.every((value) => typeof value === 'string')) throw new BadSelector(`a value of ${key} is not a string`);
  const compares = operator === 'In' || operator === 'NotIn';
  if (!compares && operator !== 'Exists' && operator !== 'DoesNotExist')
    throw new BadSelector(`the operator of ${key} is not In, NotIn, Exists or DoesNotExist`);
  if (compares !== values.length > 0) throw new BadSelector(`${operator} takes ${compares ? 'some' : 'no'} values`);
  const test: LabelTest = { key, test: compares ? 'in' : 'has', values };
  return operator === 'In' || operator === 'Exists' ? test : { not: test };
}

const TOKEN = /[\w./-]+|"[^"]*"|'[^']*'|[=!]=|&&|\|\||\S/g;
const DEEPEST = 64;

class TextSelector {
  private readonly tokens: string[];
  private at = 0;

  constructor(text: string) {
    this.tokens = text.match(TOKEN) ?? [];
  }

  parse(): Selector {
    const selector = this.tokens.length === 0 ? { all: [] } : this.alternatives(0);
    return this.at < this.tokens.length ? this.fail('&& or ||') : selector;
  }

  private alternatives(depth: number): Selector {
    return { any: this.series('||', () => ({ all: this.series('&&', () => this.operand(depth)) })) };
  }

  private operand(depth: number): Selector {
    if (depth > DEEPEST) throw new BadSelector(`it is nested more than ${DEEPEST} deep`);
    if (this.takes('!')) return { not: this.operand(depth + 1) };
    if (this.takes('(')) return this.closedBy(')', this.alternatives(depth + 1));
    if (this.takes('all', '(') || this.takes('global', '(')) return this.closedBy(')', { all: [] });
    if (this.takes('has', '(')) return this.closedBy(')', { key: this.key(), test: 'has', values: [] });
    return this.comparison(this.key());
  }

  private comparison(key: string): Selector {
    const against = (test: LabelTest['test'], values = [this.text()]) => ({ key, test, values });
    if (this.takes('==')) return against('in');
    if (this.takes('!=')) return { not: against('in') };
    if (this.takes('in', '{')) return against('in', this.texts());
    if (this.takes('not', 'in', '{')) return { not: against('in', this.texts()) };
    if (this.takes('contains')) return against('contains');
    if (this.takes('starts', 'with')) return against('starts');
    return this.takes('ends', 'with') ? against('ends') : this.fail('an operator such as == or in');
  }

  private texts(): string[] {
    const texts: string[] = [];
    while (!this.takes('}')) {
      texts.push(this.text());
      if (!this.takes(',')) return this.closedBy('}', texts);
    }
    return texts;
  }

  private key = () => this.next(/^[\w./-]/, 'a label');
  private text = () => this.next(/^["']./s, 'a value in quotes').slice(1, -1);

  private series(separator: string, part: () => Selector): Selector[] {
    const parts = [part()];
    while (this.takes(separator)) parts.push(part());
    return parts;
  }

  private takes(...words: string[]): boolean {
    const found = words.every((word, ahead) => this.tokens[this.at + ahead] === word);
    if (found) this.at += words.length;
    return found;
  }

  private next(pattern: RegExp, wanted: string): string {
    return pattern.test(this.tokens[this.at] ?? '') ? this.tokens[this.at++]! : this.fail(wanted);
  }

  private closedBy<T>(bracket: string, inner: T): T {
    return this.takes(bracket) ? inner : this.fail(bracket);
  }

  private fail(wanted: string): never {
    const found = this.tokens[this.at];
    throw new BadSelector(`expected ${wanted}, and found ${found ?? 'nothing'}`);
  }
}
