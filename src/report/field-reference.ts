/** What the rules say of a field, with no config: for the field reference and for editors. In Markdown. */
import { covers } from '../language/lints/change-policy.js';
import type { Fill, Program, Resource, Term } from '../language/program.js';
import { operandsOf } from '../language/subterms.js';
import type { Pattern } from '../language/types.js';

const LONGEST_DEFAULT = 60;

export const code = (text: string): string => `\`${text.replace(/\s+/g, ' ')}\``;

const sourceOf = ({ sources }: Program, [source, start, end]: Term['site']) =>
  sources[source]!.text.slice(start, end).replace(/\s+/g, ' ');

const namesDefinition = (term: Term): boolean => term.op === 'definition' || operandsOf(term).some(namesDefinition);

/** The name of a `let` or a parameter means nothing outside its rule file, so its value is shown instead. */
function textOf(program: Program, term: Term): string | undefined {
  if (term.op === 'definition' && term.args.length === 0) return textOf(program, program.definitions[term.index]!.body);
  const text = sourceOf(program, term.site);
  const isWhole = text.split('(').length === text.split(')').length;
  return text.length <= LONGEST_DEFAULT && isWhole && !namesDefinition(term) ? code(text) : undefined;
}

function defaultOf(program: Program, { value, within }: Fill): string {
  const shown = textOf(program, value) ?? 'see the rule';
  return within.some((each) => 'when' in each && each.own) ? `${shown}, under conditions` : shown;
}

export function referenceOf(program: Program, { fills, checks, policies }: Resource, pattern: Pattern) {
  const isHere = ({ place }: Pick<Fill, 'place'>) => place.pattern.join() === pattern.join();
  const own = fills.filter((fill) => fill.kind !== 'normalize' && isHere(fill));
  const covering = policies.filter((policy) => !policy.removal && covers(policy, pattern));
  const guards = covering.flatMap(({ kind, id }) => (kind === 'guard' ? code(id) : []));
  const warns = checks.some((check) => check.kind === 'warn' && check.reads.history && isHere(check));
  const unguarded = warns ? 'may warn' : 'free';
  return {
    defaults: own.map((fill) => defaultOf(program, fill)).join('; '),
    carried: own.some(({ kind }) => kind === 'carry'),
    change: covering.some(({ kind }) => kind === 'freeze') ? 'frozen' : guards.join(', ') || unguarded,
  };
}
