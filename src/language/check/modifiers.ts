/** The words that follow a field's type. */
import type { Modifier } from '../../../grammar/tree.js';
import { isText, type Encoding, type Field, type Type } from '../types.js';

const ENCODINGS = '`as json` and `as yaml` go with an object, a map or a list, and `as text` with `int` or `bool`';

export const adviceOnModifier = ({ word }: Modifier): string =>
  word === 'as'
    ? ENCODINGS
    : word === 'separated by'
      ? 'it takes a list of texts, and a separator that is not empty'
      : 'remove it';

function encodingOf(type: Type, { word, name }: Modifier): Encoding | undefined {
  const text = name?.text;
  if (word === 'separated by')
    return text && type.kind === 'list' && isText(type.of) ? { format: 'separated', separator: text } : undefined;
  if (text === 'text') return type.kind === 'int' || type.kind === 'bool' ? { format: text } : undefined;
  const isDocument = ['object', 'map', 'list', 'any'].includes(type.kind);
  return isDocument && (text === 'json' || text === 'yaml') ? { format: text } : undefined;
}

/** Says whether the modifier fits the field. */
export function modify(field: Field, modifier: Modifier): boolean {
  const { word, name } = modifier;
  const { type } = field;
  const inner = 'of' in type ? type.of : type;
  const encoding = (word === 'as' || word === 'separated by') && encodingOf(type, modifier);
  if (encoding) field.encoding = encoding;
  else if (word === 'required') field.optional = false;
  else if (word === 'alias') field.alias = name?.text;
  else if (word === 'key' && type.kind === 'list') type.key = name?.text;
  else if (word === 'ignoring case' && inner.kind === 'enum') inner.ignoreCase = true;
  else if (word === 'open' && (inner.kind === 'enum' || inner.kind === 'object')) inner.open = true;
  else return inner.kind === 'error';
  return true;
}

/** Marks every object at or below a type as another program's. Such programs are in Go, which reads JSON keys in any case. */
export function markForeign(type: Type, foreign: boolean, inJson = false): void {
  if ('of' in type) markForeign(type.of, foreign, inJson);
  if (type.kind !== 'object') return;
  if (foreign) type.foreign = true;
  if (inJson) type.ignoreCase = true;
  for (const { type: inner, encoding, source } of [...type.fields, ...(type.views ?? [])])
    markForeign(inner, foreign || source !== undefined, encoding ? encoding.format === 'json' : inJson);
}
