/**
 * The built-in rules as the build checked them. The file is one line of JSON, followed by the parts that it leaves out.
 * Each part is parsed when it is first used, since checking one config needs few of them, and no template.
 */
import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Program } from '../language/program.js';
import { PACKAGE_ROOT, readBuiltIn } from './files.js';

export const SNAPSHOT = join(PACKAGE_ROOT, 'dist', 'builtin.snapshot');

interface Head {
  program: Program;
  /** The length in bytes of each part, in the order of `partsOf`. */
  lengths: number[];
  /** When each source, and each folder above one, was last changed. */
  times: Record<string, number>;
}

const RULE_LISTS = ['schema', 'fills', 'checks', 'policies', 'deploys', 'images', 'supplies', 'copies', 'routes'];

function partsOf({ sources, resources, definitions }: Program): [holder: object, key: string | number][] {
  return [
    ...sources.map((source): [object, string] => [source, 'text']),
    ...resources.flatMap((resource) => RULE_LISTS.map((key): [object, string] => [resource, key])),
    ...definitions.map((_, index): [object, number] => [definitions, index]),
  ];
}

const timeOf = (path: string) => statSync(`${PACKAGE_ROOT}/${path}`, { throwIfNoEntry: false })?.ctimeMs;

export function encodeSnapshot(whole: Program): string {
  const program = JSON.parse(JSON.stringify(whole)) as Program;
  const parts = partsOf(program).map(([holder, key]) => {
    const text = JSON.stringify(Reflect.get(holder, key));
    Reflect.set(holder, key, null);
    return text;
  });
  const times: Head['times'] = {};
  for (const { name } of program.sources)
    for (let path = name; path !== '.'; path = dirname(path)) times[path] = timeOf(path)!;
  const head: Head = { program, lengths: parts.map((part) => Buffer.byteLength(part)), times };
  return `${JSON.stringify(head)}\n${parts.join('')}`;
}

/** Undefined if there is none, or the rules have been edited since: an edit is never ignored. */
export function readSnapshot(): Program | undefined {
  let file: Buffer;
  try {
    file = readFileSync(SNAPSHOT);
  } catch {
    return undefined;
  }
  let offset = file.indexOf('\n') + 1;
  const { program, lengths, times } = JSON.parse(file.toString('utf8', 0, offset)) as Head;
  partsOf(program).forEach(([holder, key], at) => {
    const [start, end] = [offset, (offset += lengths[at]!)];
    let part: unknown;
    Object.defineProperty(holder, key, {
      enumerable: true,
      get: () => (part ??= JSON.parse(file.toString('utf8', start, end)) as unknown),
    });
  });
  return Object.keys(times).every((path) => timeOf(path) === times[path]) || hasSameText(program) ? program : undefined;
}

/** Installing the package changes every time, and no text. */
function hasSameText({ sources }: Program): boolean {
  const files = readBuiltIn();
  return (
    files.length === sources.length &&
    files.every(({ name, text }, at) => name === sources[at]!.name && text === sources[at]!.text)
  );
}
