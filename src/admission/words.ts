/** How admission words an objection. The floor and the webhook say it alike. */
import { WAIVE_ANNOTATION } from '../change/waivers.js';
import type { Policy, Term } from '../language/program.js';
import type { Field } from '../language/types.js';

/** Text, with holes for the field's value after and before the edit. */
export type Words = (string | { hole: 'new' | 'old' })[];

export const waiverAdvice = (id: string): string => `; to do it anyway, annotate with ${WAIVE_ANNOTATION}=${id}`;

/** If only the engine can fill in part of a message, a freeze omits that part, and a guard is left out of the policy. */
export function wordsOf(rule: Policy, { name, type }: Field): Words | undefined {
  // Free text may hold a password.
  const isOwn = (term: Term) =>
    type.kind !== 'string' && term.op === 'field' && term.place.pattern.join() === rule.place.pattern.join();
  const wordOf = (term: Term): Words[number] | undefined => {
    if (term.op === 'value' && typeof term.value === 'string') return term.value.replace(/\p{Cc}+/gu, ' ');
    if (isOwn(term)) return { hole: 'new' };
    return term.op === 'previous' && isOwn(term.of) ? { hole: 'old' } : undefined;
  };
  const [message, because, help] = [rule.message, rule.because, rule.help].map((term) => {
    const words = (term?.op === 'text' ? term.parts : term ? [term] : []).map(wordOf);
    return words.every((word) => word !== undefined) ? words : undefined;
  });
  if (rule.kind === 'guard' && !(message && because && help)) return undefined;
  return [
    `${rule.id}: `,
    ...(message?.length ? message : [`${name} cannot change on a running cluster`]),
    ...(because?.length ? [': ', ...because] : []),
    ...(help?.length ? ['; ', ...help] : []),
    ...(rule.unwaivable ? [] : [waiverAdvice(rule.id)]),
  ];
}
