/** Reads values that are written inside a string: JSON, YAML, a separated list, or a number or flag as text. */
import { positionAt, type Site } from '../language/source.js';
import { nounOf, type Encoding, type Field } from '../language/types.js';
import { parseEmbedded, type SyntaxMistake } from '../values/embedded.js';
import { isObject, type Json } from '../values/json.js';
import { BOOLEANS } from '../values/scalars.js';
import { isBlank, show, type Reader, type Reading } from './reading.js';

export function describeMistake({ cause, offset }: SyntaxMistake, text: string): string {
  const { line, column } = positionAt(text, offset);
  return `${cause} at line ${line}, column ${column}`;
}

/** `read` takes the value once it is out of its string. */
export function decoding({ name, type }: Field, encoding: Encoding, read: Reader, site?: Site): Reader {
  const refuse = ({ path, problems }: Reading, message: string, help?: string) =>
    void problems.push({ kind: 'type', path: [...path], invalidates: [...path], message, help, site });

  function decode(text: string, reading: Reading): Json | undefined {
    if (encoding.format === 'separated') {
      const items = text.split(encoding.separator === ' ' ? /\s/ : encoding.separator);
      return items.map((item) => item.trim()).filter(Boolean);
    }
    if (encoding.format === 'text') {
      const value = type.kind === 'bool' ? BOOLEANS.get(text) : /^[+-]?\d{1,15}$/.test(text) ? Number(text) : undefined;
      return value ?? refuse(reading, `${name} must be ${nounOf(type)}, not ${show(text)}`);
    }
    const { value, mistake } = parseEmbedded(encoding.format, text);
    if (!mistake) return value;
    return refuse(reading, `${name} is not valid ${encoding.format.toUpperCase()}: ${describeMistake(mistake, text)}`);
  }

  return (text, reading) => {
    if (Array.isArray(text) && encoding.format === 'separated' && encoding.orList)
      return read(
        text.flatMap((item: unknown) => (typeof item === 'string' ? decode(item, reading) : item)),
        reading,
      );
    if (typeof text !== 'string') {
      const help = typeof text === 'object' ? `write it as text: in quotes, or after "${name}: |"` : 'put it in quotes';
      return refuse(reading, `${name} must be a string, not ${show(text)}`, help);
    }
    const value = decode(text, reading);
    return isBlank(value) ? undefined : read(value, reading);
  };
}

/**
 * A view is absent unless its text is a JSON object. A mistake inside it invalidates nothing, since the string that
 * holds it is still what the config says.
 */
export function viewing(read: Reader): Reader {
  return (text, reading) => {
    const value = typeof text === 'string' ? parseEmbedded('json', text).value : undefined;
    if (!isObject(value)) return undefined;
    const inner: Reading = { path: reading.path, problems: [] };
    const view = read(value, inner);
    for (const problem of inner.problems) reading.problems.push({ ...problem, invalidates: undefined, inView: true });
    return view;
  };
}
