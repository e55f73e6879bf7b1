/** The commands that make an edit to a stored object. They name declared fields only, so they hold no free text. */
import { nameOf } from '../engine/resources.js';
import type { Rules } from '../engine/rules.js';
import { isForeign, type Resource } from '../language/program.js';
import { groupOf } from '../values/api-version.js';
import { printable } from '../values/display.js';
import { type Edit, equal, keysOf, toPatch } from '../values/edits.js';
import { formatPath, getKey, getPath, isObject, type Json, type JsonObject, type Path } from '../values/json.js';
import { HIDDEN, visibleSpec, withFreeText } from './free-text.js';
import { type KnownObject, metadataOf, specIn } from './identity.js';

/** An edit as `--format json` gives it. `patch` is there where the command is a merge patch. */
export interface Command extends JsonObject {
  group: string;
  kind: string;
  namespace?: string;
  name: string;
  type: 'merge' | 'set' | 'hidden';
  patch?: JsonObject;
  command: string;
}

const quote = (word: string) => (/^[\w.-]+$/.test(word) ? word : `'${printable(word).replaceAll("'", `'\\''`)}'`);

const holdsHidden = (value: Json | undefined) =>
  [`"${HIDDEN}"`, ':***@'].some((mark) => JSON.stringify(value ?? null).includes(mark));

/** The edits, down to single values, that turn one spec into another as far as that takes no free text. */
export function visibleEdits(resource: Resource, from: Json, to: Json): Edit[] {
  const wanted = visibleSpec(resource, to);
  const written = withFreeText(resource.schema, wanted, undefined);
  return between(visibleSpec(resource, from), wanted, [])
    .filter(({ value }) => !holdsHidden(value))
    .map(({ path, value }) => ({ path, value: value && (getPath(written, path) ?? value) }));
}

function between(from: Json | undefined, to: Json | undefined, path: Path): Edit[] {
  if (equal(from, to)) return [];
  const below = (key: string | number) => between(getKey(from, key), getKey(to, key), [...path, key]);
  if (isObject(from) && isObject(to)) return keysOf(from, to).flatMap((key) => (key === HIDDEN ? [] : below(key)));
  // Removing an object would take its undeclared fields too.
  if (isObject(from) && to === undefined && HIDDEN in from && typeof path.at(-1) === 'string')
    return between(from, {}, path);
  if (Array.isArray(from) && Array.isArray(to) && from.some(isObject)) {
    if (from.length === to.length) return from.flatMap((_, at) => below(at));
    const added = from.flatMap((item, at) => (to.some((other) => equal(item, other)) ? [] : [at]));
    if (from.length - added.length === to.length) return added.reverse().map((at) => ({ path: [...path, at] }));
  }
  return [{ path, value: to ?? undefined }];
}

function subjectOf(rules: Rules, object: KnownObject) {
  const { resource, value } = object;
  const { kind, plural } = resource;
  const { name = resource.singleton!, namespace } = metadataOf(object) as { name?: string; namespace?: string };
  const group = groupOf(value.apiVersion as string);
  const type = !isForeign(resource)
    ? nameOf(rules, resource).toLowerCase()
    : group
      ? `${plural}.${group}`
      : kind.toLowerCase();
  const words = [type, name, ...(namespace ? ['-n', namespace] : [])].map(quote).join(' ');
  return { words, names: { group, kind, namespace, name } };
}

export function mergeCommand(rules: Rules, object: KnownObject, patch: JsonObject): Command {
  const { words, names } = subjectOf(rules, object);
  return {
    ...names,
    type: 'merge',
    patch,
    command: `kubectl patch ${words} --type=merge -p ${quote(JSON.stringify(patch))}`,
  };
}

export function hiddenCommand(rules: Rules, object: KnownObject): Command {
  const { words, names } = subjectOf(rules, object);
  return { ...names, type: 'hidden', command: `# the patch of ${words} holds free text; --show-secrets prints it` };
}

/** The paths start at the top of the object. A merge patch replaces a list or a string whole, so it cannot reach inside one. */
export function editCommand(rules: Rules, object: KnownObject, edits: Edit[]): Command {
  const reachesInside = ({ path }: Edit) =>
    path.some((key, at) => typeof key === 'number' || typeof getPath(object.value, path.slice(0, at)) === 'string');
  if (!edits.some(reachesInside)) return mergeCommand(rules, object, toPatch(edits));
  const { words, names } = subjectOf(rules, object);
  const settings = edits.map(({ path, value }) => quote(`${formatPath(path)}=${JSON.stringify(value ?? null)}`));
  const command = `kubectl get ${words} -o json | netrule set ${settings.join(' ')} | kubectl replace -f -`;
  return { ...names, type: 'set', command };
}

export const underRoot = ({ root = 'spec' }: Resource, edits: Edit[]): Edit[] =>
  edits.map(({ path, value }) => ({ path: [root, ...path], value }));

/** Takes an object's declared fields and labels back to an earlier version. Undefined if no such edit can. */
export function revertCommand(rules: Rules, now: KnownObject, was: KnownObject): Command | undefined {
  const edits = [
    ...between(metadataOf(now).labels ?? {}, metadataOf(was).labels ?? {}, ['metadata', 'labels']),
    ...underRoot(now.resource, visibleEdits(now.resource, specIn(now), specIn(was))),
  ];
  return edits.length > 0 && !now.resource.bare ? editCommand(rules, now, edits) : undefined;
}
