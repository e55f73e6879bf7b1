/** What the rules say of a field, with no config: for the field reference and for editors. In Markdown. */
import { covers } from '../language/lints/change-policy.js';
import type { Fill, Program, Resource } from '../language/program.js';
import type { Pattern } from '../language/types.js';

const LONGEST_DEFAULT = 60;

export const code = (text: string): string => `\`${text.replace(/\s+/g, ' ')}\``;

function defaultOf({ sources }: Program, { value, within }: Fill): string {
  const [source, start, end] = value.site;
  const text = sources[source]!.text.slice(start, end).replace(/\s+/g, ' ');
  const isWhole = text.split('(').length === text.split(')').length;
  const shown = text.length <= LONGEST_DEFAULT && isWhole ? code(text) : 'see the rule';
  return within.some((each) => 'when' in each && each.own) ? `${shown}, under conditions` : shown;
}

export function referenceOf(program: Program, { fills, policies }: Resource, pattern: Pattern) {
  const own = fills.filter(({ kind, place }) => kind !== 'normalize' && place.pattern.join() === pattern.join());
  const covering = policies.filter((policy) => covers(policy, pattern));
  const guards = covering.flatMap(({ kind, id }) => (kind === 'guard' ? code(id) : []));
  return {
    defaults: own.map((fill) => defaultOf(program, fill)).join('; '),
    carried: own.some(({ kind }) => kind === 'carry'),
    change: covering.some(({ kind }) => kind === 'freeze') ? 'frozen' : guards.join(', ') || 'free',
  };
}
