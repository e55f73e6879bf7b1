/** What a name that nothing declares was probably meant to be. */
import { fieldOf, fieldsOf, formatPattern, ITEM, type Type } from '../types.js';
import { lookUp } from './blocks.js';
import type { Scope } from './scope.js';

/** What CEL, Rego and Helm call things. */
const ELSEWHERE: [names: RegExp, advice: string][] = [
  [/^(oldSelf|oldObject|old|prev|previous)$/, 'write `previous(PATH)` for the earlier value'],
  [/^(self|object|input|this|Values)$/, 'leave this out, and start the path with `spec` or a dot'],
  [/^(name|namespace|labels|annotations)$/, 'start it with `metadata.`'],
  [/^(yes|no|on|off|enabled|disabled)$/, 'write `true` or `false`'],
  [/^(nil|None|undefined)$/, 'test for a missing value with `has(PATH)`'],
];

export function adviceOnBareName(name: string, { checker, block, variables }: Scope): string | undefined {
  const hasField = (type?: Type) => type && fieldOf(type, name);
  const item =
    [...variables].find(([, { type }]) => hasField(type))?.[0] ??
    lookUp(block, ({ each }) =>
      each && hasField(checker.typeAt(block, each.place.pattern)) ? each.item.text : undefined,
    );
  if (item) return `did you mean \`${item}.${name}\`?`;
  if (checker.imagesOf(block).has(name)) return `did you mean \`images.${name}\`?`;
  if (checker.facts.has(name)) return `did you mean \`facts.${name}\`?`;
  const schema = checker.typeAt(block, []);
  const fields = schema ? [...fieldsOf(schema)] : [];
  if (fields.some(([, { type }]) => type.kind === 'enum' && type.values.includes(name)))
    return `a text needs quotes: write \`"${name}"\``;
  const [path] = fields.find(([pattern, field]) => field.name === name && !pattern.includes(ITEM)) ?? [];
  return path
    ? `did you mean \`${formatPattern(path, block.root)}\`?`
    : ELSEWHERE.find(([names]) => names.test(name))?.[1];
}
