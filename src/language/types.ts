/** The types of values. A resource's schema is an object type, built from its `field` statements. */
import type { DocumentFormat } from '../values/embedded.js';
import { formatPath, type Path } from '../values/json.js';
import { isTextKind, TEXT_TYPES, type TextKind } from '../values/scalars.js';
import type { Site } from './source.js';

export type Type =
  /** `never` is the type of `null` and of an empty list's items; `error` stands in after a fault has been reported. */
  | { kind: 'bool' | 'int' | 'string' | 'any' | 'range' | 'never' | 'error' | TextKind }
  /** `from` is the `MIXIN.PARAMETER` whose arguments are its values. */
  | { kind: 'enum'; values: string[]; from?: { text: string; site: Site }; ignoreCase?: boolean; open?: boolean }
  | { kind: 'list'; of: Type; key?: string }
  | { kind: 'map'; of: Type }
  | ObjectType;

export interface ObjectType {
  kind: 'object';
  fields: Field[];
  /** Keys that are not declared are passed over without a warning. */
  open?: boolean;
  /** Another program owns it, so a key that is not declared is never taken for a misspelt one. */
  foreign?: boolean;
  /** Keys match in any case, as they do where Go reads JSON. */
  ignoreCase?: boolean;
  /** The JSON in its string fields, parsed for rules to read. They are no part of the config itself. */
  views?: Field[];
}

/** How a value is written inside a string. */
export type Encoding =
  { format: DocumentFormat | 'text' } | { format: 'separated'; separator: string; orList?: boolean };

export interface Field {
  name: string;
  type: Type;
  optional: boolean;
  alias?: string;
  encoding?: Encoding;
  /** Of a view: the string field that it is read from. */
  source?: string;
  doc?: string;
  /** Its `field` statement. An object that only has fields declared below it has none. */
  site?: Site;
}

/** In a pattern, this stands for every item of a list or a map. */
export const ITEM = '[]';

/** An object's `status` is read as if it were a field of this name in its `spec`. */
export const STATUS = '(status)';

/** A field's path below `spec`, with `ITEM` in place of indexes. */
export type Pattern = readonly string[];

export const BOOL: Type = { kind: 'bool' };
export const INT: Type = { kind: 'int' };
export const STRING: Type = { kind: 'string' };
export const ANY: Type = { kind: 'any' };
export const NEVER: Type = { kind: 'never' };
export const ERROR: Type = { kind: 'error' };
export const listOf = (of: Type): Type => ({ kind: 'list', of });

/** In a pattern, the view of a string field is named as the author writes it. */
export const viewOf = (name: string): string => `json(${name})`;
export const sourceOfView = (name: string): string | undefined =>
  name.startsWith('json(') ? name.slice('json('.length, -1) : undefined;

/** A path as it leads through a document, where a view is the string that it is read from. */
export const writtenPath = (path: Path): Path =>
  path.map((key) => (typeof key === 'string' ? (sourceOfView(key) ?? key) : key));

/** A path below `spec`, from the top of its document. */
export const documentPath = (path: Path, root = 'spec'): Path =>
  writtenPath(path[0] === STATUS ? ['status', ...path.slice(1)] : [root, ...path]);

export const formatPattern = (pattern: Pattern, root = 'spec'): string =>
  formatPath(documentPath(pattern, root)).replaceAll(`["${ITEM}"]`, ITEM);

export function fieldOf(type: Type, name: string): Field | undefined {
  if (type.kind !== 'object') return undefined;
  return type.fields.find((field) => field.name === name) ?? type.views?.find((view) => view.name === name);
}

export function typeAt(root: Type, pattern: Pattern): Type | undefined {
  let type: Type | undefined = root;
  for (const name of pattern) {
    const isItem: boolean = name === ITEM || (type?.kind === 'list' && type.key !== undefined);
    type = type && (isItem && 'of' in type ? type.of : fieldOf(type, name)?.type);
  }
  return type;
}

/** A path, with `ITEM` for each index of a list and each key of a map. */
export function patternOf(root: Type, path: Path): Pattern {
  let type: Type | undefined = root;
  return path.map((key) => {
    const name = typeof key === 'number' || type?.kind === 'map' ? ITEM : key;
    type = type && typeAt(type, [name]);
    return name;
  });
}

/** Every field at or below a type, parents first. */
export function* fieldsOf(type: Type, at: Pattern = []): Generator<[Pattern, Field]> {
  if ('of' in type) yield* fieldsOf(type.of, [...at, ITEM]);
  if (type.kind !== 'object') return;
  for (const field of type.fields) {
    yield [[...at, field.name], field];
    yield* fieldsOf(field.type, [...at, field.name]);
  }
}

export const isText = (type: Type): boolean => type.kind === 'string' || type.kind === 'enum' || isTextKind(type.kind);
export const isAddresses = ({ kind }: Type): boolean => kind === 'ip' || kind === 'cidr' || kind === 'iprange';
export const isStructured = (type: Type): boolean => ['list', 'map', 'object', 'any', 'range'].includes(type.kind);

/** The type as an author writes it. */
export function formatType(type: Type): string {
  if (type.kind === 'enum') return `enum(${type.values.map((value) => JSON.stringify(value)).join(', ')})`;
  if ('of' in type) return type.of.kind === 'never' ? type.kind : `${type.kind}<${formatType(type.of)}>`;
  return type.kind === 'never' ? 'null' : type.kind;
}

/** The type as an administrator would say it. */
export function nounOf(type: Type): string {
  if (isTextKind(type.kind)) return TEXT_TYPES[type.kind].noun;
  const nouns: Record<string, string> = {
    bool: 'true or false',
    int: 'a whole number',
    list: 'a list',
    map: 'a map',
    object: 'an object',
  };
  return nouns[type.kind] ?? 'a string';
}

export function assignable(from: Type, to: Type): boolean {
  if (from === to || from.kind === 'never' || from.kind === 'error' || to.kind === 'error' || to.kind === 'any')
    return true;
  if (to.kind === 'string') return isText(from);
  if (to.kind === 'iprange' && from.kind === 'cidr') return true;
  if (to.kind === 'enum')
    return to.open
      ? isText(from)
      : from.kind === 'enum' && !from.open && from.values.every((value) => to.values.includes(value));
  if (to.kind === 'map' && from.kind === 'object') return from.fields.every(({ type }) => assignable(type, to.of));
  if (from.kind !== to.kind) return false;
  if ('of' in from && 'of' in to) return assignable(from.of, to.of);
  if (from.kind !== 'object' || to.kind !== 'object') return true;
  return to.fields.every((wanted) => {
    const field = fieldOf(from, wanted.name);
    const mayLack = wanted.optional || wanted.type.kind === 'list';
    return field ? (mayLack || !field.optional) && assignable(field.type, wanted.type) : wanted.optional;
  });
}

/** The type that holds both, if they are alike. */
export function unify(a: Type, b: Type): Type | undefined {
  if (a === b || b.kind === 'never' || a.kind === 'error') return a;
  if (a.kind === 'never' || b.kind === 'error') return b;
  if (a.kind === 'any' || b.kind === 'any') return ANY;
  if (a.kind === 'enum' && b.kind === 'enum' && a.values.join() === b.values.join()) return a.open ? a : b;
  if ([a, b].every(({ kind }) => kind === 'string' || kind === 'enum')) return STRING;
  if ([a, b].every(({ kind }) => kind === 'cidr' || kind === 'iprange')) return a.kind === 'iprange' ? a : b;
  if (a.kind === 'map' && b.kind === 'object') return assignable(b, a) ? a : undefined;
  if (a.kind === 'object' && b.kind === 'map') return unify(b, a);
  if (a.kind !== b.kind) return undefined;
  if ('of' in a && 'of' in b) {
    const of = unify(a.of, b.of);
    return of && { ...a, of };
  }
  return a.kind === 'object' && b.kind === 'object' ? unifyObjects(a, b) : a;
}

function unifyObjects(a: ObjectType, b: ObjectType): Type | undefined {
  const fields: Field[] = [];
  for (const name of new Set([...a.fields, ...b.fields].map((field) => field.name))) {
    const [left, right] = [fieldOf(a, name), fieldOf(b, name)];
    const type = unify(left?.type ?? NEVER, right?.type ?? NEVER);
    if (!type) return undefined;
    fields.push({ name, type, optional: (left?.optional ?? true) || (right?.optional ?? true) });
  }
  return { kind: 'object', fields };
}

/** A statement with no name of its own is named after its field, as one word: `mask-size` gives `maskSize`. */
export const nameAfter = (pattern: Pattern): string =>
  (pattern.findLast((name) => name !== ITEM) ?? 'spec').replace(/\W+(\w?)/g, (_, next: string) => next.toUpperCase());
