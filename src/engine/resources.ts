/** How a resource is named, and what may be shown of its documents. */
import { isForeign, type Resource } from '../language/program.js';
import { patternOf, typeAt, type Type } from '../language/types.js';
import { formatPath, type Path } from '../values/json.js';
import { holdsPassword } from '../values/passwords.js';
import { keysReadIn } from './declared.js';
import type { Rules } from './rules.js';

/** A resource as people name it: `Network.config`, where two share a kind. */
export function nameOf(rules: Rules, { name, kind, group, recognizedBy, guarded, singleton }: Resource): string {
  if (recognizedBy) return name;
  if (guarded) return singleton ? `${kind} ${singleton}` : kind;
  const shared = rules.program.resources.filter((other) => other.kind === kind && !isForeign(other)).length > 1;
  return shared ? `${kind}.${group.split('.')[0]}` : kind;
}

/** Where a resource's documents keep what rules call `spec`. */
export const specPathOf = ({ recognizedBy, root = 'spec' }: Resource): Path => (recognizedBy ? [] : [root]);

/** The type of the value at a path below `spec`, if the rules declare it. */
export const declaredType = ({ schema }: Resource, path: Path): Type | undefined =>
  typeAt(schema, patternOf(schema, path));

/** A registry login, a private key, or a setting with a password, a token or a shared key in it. */
const CREDENTIALS = /"auths?"|PRIVATE KEY|(passw(or)?d|psk|secret(_?(access)?key)?|token)"?\s*[:=]/i;

export const isCredential = (text: string): boolean => CREDENTIALS.test(text) || holdsPassword(text);

/** Whether a value may be printed: only what the rules read as a single value is, and what names the object. */
export function mayShow(resource: Resource, path: Path, value?: unknown): boolean {
  if (typeof value === 'string' && isCredential(value)) return false;
  if (['kind', 'apiVersion', 'metadata.name'].includes(formatPath(path))) return true;
  if (!resource.recognizedBy && path[0] !== (resource.root ?? 'spec')) return false;
  const below = path.slice(specPathOf(resource).length);
  const type = declaredType(resource, below);
  if (below.some((_, at) => keysReadIn(resource).has(declaredType(resource, below.slice(0, at))!))) return false;
  // Where a map of objects is wanted, a text is something else that was indented wrongly.
  return type !== undefined && !(type.kind === 'object' && declaredType(resource, below.slice(0, -1))?.kind === 'map');
}
