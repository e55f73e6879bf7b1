/**
 * The built-in rules as the build checked them. The file is one line of JSON, followed by the parts that it leaves out.
 * Each part is parsed when it is first used, since checking one config needs few of them.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { CheckedBase, Checkpoint } from '../language/check/reuse.js';
import type { Program } from '../language/program.js';
import { PACKAGE_ROOT, readBuiltIn } from './files.js';

export const SNAPSHOT = join(PACKAGE_ROOT, 'dist', 'builtin.snapshot');
export const CHECKPOINT = join(PACKAGE_ROOT, 'dist', 'builtin.checkpoint.json');

interface Head {
  program: Program;
  /** The length in bytes of each part, in the order of `partsOf`. */
  lengths: number[];
  /** What each folder above a source held. */
  listings: Record<string, string>;
}

const RULE_LISTS = ['schema', 'fills', 'checks', 'policies', 'deploys', 'images', 'supplies', 'copies', 'routes'];

function partsOf({ resources, definitions }: Program): [holder: object, key: string | number][] {
  return [
    ...resources.flatMap((resource) => RULE_LISTS.map((key): [object, string] => [resource, key])),
    ...definitions.map((_, index): [object, number] => [definitions, index]),
  ];
}

const listingOf = (folder: string) => readdirSync(`${PACKAGE_ROOT}/${folder}`).join('/');

/** ASCII needs no decoding. */
const asciiJson = (value: unknown) =>
  JSON.stringify(value).replace(/[^ -~]/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`);

export function encodeSnapshot(whole: Program): string {
  const program = JSON.parse(JSON.stringify(whole)) as Program;
  const parts = partsOf(program).map(([holder, key]) => {
    const text = asciiJson(Reflect.get(holder, key));
    Reflect.set(holder, key, null);
    return text;
  });
  const listings: Head['listings'] = {};
  for (const { name } of program.sources)
    for (let folder = dirname(name); folder !== '.'; folder = dirname(folder)) listings[folder] ??= listingOf(folder);
  const head: Head = { program, lengths: parts.map((part) => part.length), listings };
  return `${asciiJson(head)}\n${parts.join('')}`;
}

/** Undefined if there is none, or the rules have been edited since: an edit is never ignored. */
export function readBuiltInProgram(): Program | undefined {
  try {
    const file = readFileSync(SNAPSHOT);
    let offset = file.indexOf('\n') + 1;
    const head = JSON.parse(file.toString('latin1', 0, offset)) as Head;
    partsOf(head.program).forEach(([holder, key], at) => {
      const [start, end] = [offset, (offset += head.lengths[at]!)];
      let part: unknown;
      Object.defineProperty(holder, key, {
        enumerable: true,
        get: () => (part ??= JSON.parse(file.toString('latin1', start, end)) as unknown),
      });
    });
    return isCurrent(head) ? head.program : undefined;
  } catch {
    return undefined;
  }
}

/** The same, with what it takes to check more files on top. */
export function readBuiltInBase(): CheckedBase | undefined {
  const program = readBuiltInProgram();
  return program && { ...(JSON.parse(readFileSync(CHECKPOINT, 'utf8')) as Checkpoint), program };
}

/** Texts are compared, since installing the package changes every time and an edit need change none. */
function isCurrent({ program: { sources }, listings }: Head): boolean {
  if (!sources.every(({ name, text }) => readFileSync(`${PACKAGE_ROOT}/${name}`, 'utf8') === text)) return false;
  // A new entry may be no source at all, but finding that out is slower.
  return (
    Object.keys(listings).every((each) => listingOf(each) === listings[each]) || readBuiltIn().length === sources.length
  );
}
