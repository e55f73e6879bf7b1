/** What a policy reads of the request. */
import type { Resource } from '../language/program.js';
import { cel, known, loop, marked, verbatim, type Expression } from './cel.js';
import { and, equal } from './logic.js';
import { get, type Shape } from './shapes.js';

export const OBJECT = verbatim('dyn(object)');
export const OLD_OBJECT = verbatim('dyn(oldObject)');
export const IS_UPDATE = cel`${verbatim('oldObject')} != null`;

export const specIn = (object: Expression, { root = 'spec' }: Resource): Shape => get(object, known(root));

export const isNewerThan = (generation: number): Expression =>
  marked(and(IS_UPDATE, cel`${OLD_OBJECT}.metadata.generation > ${known(generation)}`), { name: 'pending' });

const annotation = (object: Expression, name: string) =>
  cel`${object}.?metadata.?annotations[?${known(name)}].orValue("")`;

export const STAGED = marked(equal(annotation(OBJECT, 'netrule.io/rollout'), known('staged')), { name: 'staged' });

const waiversOf = (object: Expression) =>
  loop('map', cel`${annotation(object, 'netrule.io/waive')}.split(",")`, (id) => cel`${id}.trim()`);

/** A waiver counts only for the edit that adds it. */
export const ADDED_WAIVERS = marked(
  loop('filter', waiversOf(OBJECT), (id) => cel`${IS_UPDATE} ? !(${id} in ${waiversOf(OLD_OBJECT)}) : true`),
  { name: 'waived' },
);
