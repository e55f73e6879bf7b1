/** The rules on a list that is too long for the API server to check are left to the operator. This says which. */
import type { Resource } from '../language/program.js';
import { fieldsOf, formatPattern, ITEM, type Pattern } from '../language/types.js';
import { getPath, overlap, type JsonObject } from '../values/json.js';
import { cel, known, LONGEST_LIST } from './cel.js';
import { and, either } from './logic.js';
import type { Objection } from './objections.js';
import type { Judged } from './refusals.js';
import { IS_UPDATE, OBJECT, OLD_OBJECT, specIn } from './request.js';
import { getIn, whole } from './shapes.js';

/** The lists and maps that lie in no other. */
const listsOf = ({ schema }: Resource): Pattern[] =>
  [...fieldsOf(schema)].flatMap(([path, { type }]) => ('of' in type && !path.includes(ITEM) ? [path] : []));

export const longListsIn = (resource: Resource, spec: JsonObject): Pattern[] =>
  listsOf(resource).filter((path) => Object.keys(getPath(spec, path) ?? []).length > LONGEST_LIST);

const TOO_LONG = `has over ${LONGEST_LIST} items`;

export const isAboutLength = (reason: string): boolean => reason.endsWith(TOO_LONG);

const walks = ({ reads, place, kind }: Judged, list: Pattern) =>
  (kind !== 'require' && overlap(place.pattern, list)) ||
  reads.fields.some(({ place, how }) => overlap(place.pattern, list) && (how !== 'has' || place.cursor !== undefined));

export function whyTooCostly(rule: Judged, longLists: Pattern[]): string | undefined {
  const list = longLists.find((each) => walks(rule, each));
  return list && `${formatPattern(list)} ${TOO_LONG}`;
}

/** Tells whoever edits such a list that it was not checked. */
export function longListNotices(resource: Resource): Objection[] {
  return listsOf(resource).map((path) => {
    const [now, before] = [OBJECT, OLD_OBJECT].map((object) => whole(getIn(specIn(object, resource), path)));
    const isLong = and(cel`${now!} != null`, cel`size(${now!}) > ${known(LONGEST_LIST)}`);
    const when = and(isLong, either(IS_UPDATE, cel`${now!} != ${before!}`, known(true)));
    const plain = `admission.longList: ${formatPattern(path)} ${TOO_LONG}, so it is checked only after it is stored`;
    return { rule: 'admission.longList', when, words: known(plain), plain };
  });
}
