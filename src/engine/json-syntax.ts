/** Says where a JSON text goes wrong, in the same words on every version of Node. */
import { positionAt } from '../language/source.js';

const TOKEN =
  // eslint-disable-next-line no-control-regex -- JSON forbids raw control characters in a string
  /[ \t\r\n]*([{}[\],:]|"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null|$)/y;

type Wanted = 'a value' | 'a quoted key' | '`:`' | '`,` or the closing bracket' | 'the end';

/** Why the text is not a JSON object, or undefined if it is one. */
export function jsonObjectError(text: string): string | undefined {
  const closers: string[] = [];
  let wanted: Wanted = 'a value';
  let last = '';
  for (let at = 0; ; at = TOKEN.lastIndex) {
    TOKEN.lastIndex = at;
    const token = TOKEN.exec(text)?.[1];
    if (token === '' && wanted === 'the end')
      return text.trimStart().startsWith('{') ? undefined : 'it is JSON, but not an object';
    const next: Wanted | undefined = token ? advance(wanted, token, last, closers) : undefined;
    if (!next) {
      const trailing = last === ',' && token === closers.at(-1);
      const { line, column } = positionAt(text, trailing ? at - 1 : text.length - text.slice(at).trimStart().length);
      return `${trailing ? 'a comma with nothing after it' : `expected ${wanted}`} at line ${line}, column ${column}`;
    }
    [wanted, last] = [next, token!];
  }
}

function advance(wanted: Wanted, token: string, last: string, closers: string[]): Wanted | undefined {
  const afterValue = (): Wanted => (closers.length > 0 ? '`,` or the closing bracket' : 'the end');
  if (token === closers.at(-1) && (wanted === '`,` or the closing bracket' || last === '{' || last === '[')) {
    closers.pop();
    return afterValue();
  }
  if (wanted === '`:`') return token === ':' ? 'a value' : undefined;
  if (wanted === 'a quoted key') return token.startsWith('"') ? '`:`' : undefined;
  if (wanted === 'a value' && token !== '{' && token !== '[') return '}],:'.includes(token) ? undefined : afterValue();
  if (wanted === 'a value') closers.push(token === '{' ? '}' : ']');
  else if (wanted === 'the end' || token !== ',') return undefined;
  return closers.at(-1) === '}' ? 'a quoted key' : 'a value';
}
