/**
 * The built-in rules as the build checked them. The file is one line of JSON, followed by the parts that it leaves out.
 * Each part is parsed when it is first used, so a command pays only for the kinds that it meets.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { CheckedModules } from '../language/modules.js';
import { ruleListsOf } from '../language/program.js';
import { PACKAGE_ROOT, readBuiltIn } from './files.js';

export const SNAPSHOT = join(PACKAGE_ROOT, 'dist', 'builtin.snapshot');

/** Where a part lies after the first line, in bytes. */
type Range = [start: number, end: number];

interface Head extends CheckedModules {
  /** The text of each source. */
  texts: Range[];
  /** Each definition. */
  definitions: Range[];
  /** What each folder above a source held. */
  listings: Record<string, string>;
}

/** An object whose `parts` are stored apart from it. */
type Holder = { parts?: Record<string, Range> };

const listingOf = (folder: string) => readdirSync(`${PACKAGE_ROOT}/${folder}`).join('/');

export function encodeSnapshot(modules: CheckedModules): string {
  const head = JSON.parse(JSON.stringify(modules)) as Head;
  const { program } = head;
  const tail: string[] = [];
  let length = 0;
  const append = (text: string): Range => (tail.push(text), [length, (length += Buffer.byteLength(text))]);
  const setApart = (holder: object, key: string) => {
    ((holder as Holder).parts ??= {})[key] = append(JSON.stringify(Reflect.get(holder, key)));
    Reflect.deleteProperty(holder, key);
  };

  for (const resource of program.resources) {
    for (const deploy of resource.deploys) setApart(deploy, 'documents');
    const parts: unknown[] = [resource.schema, ...ruleListsOf(resource)];
    for (const [key, value] of Object.entries(resource)) if (parts.includes(value)) setApart(resource, key);
  }
  setApart(head, 'interface');
  head.definitions = program.definitions.splice(0).map((definition) => append(JSON.stringify(definition)));
  head.texts = program.sources.map(({ text }) => append(text));
  head.listings = {};
  for (const source of program.sources) {
    source.text = '';
    for (let folder = dirname(source.name); folder !== '.'; folder = dirname(folder))
      head.listings[folder] ??= listingOf(folder);
  }
  return `${JSON.stringify(head)}\n${tail.join('')}`;
}

/** A fresh copy. It is undefined if there is none, or if the rules have been edited since the build. */
export function readStored(): CheckedModules | undefined {
  try {
    const file = readFileSync(SNAPSHOT);
    const offset = file.indexOf('\n') + 1;
    const textAt = ([start, end]: Range) => file.toString('utf8', offset + start, offset + end);
    const defer = (holder: object, key: string | number, range: Range) => {
      const set = (value: unknown) => Object.defineProperty(holder, key, { value, writable: true });
      const get = () => {
        const part: unknown = JSON.parse(textAt(range));
        if (Array.isArray(part)) part.forEach(deferParts);
        set(part);
        return part;
      };
      Object.defineProperty(holder, key, { get, set, enumerable: true, configurable: true });
    };
    const deferParts = (holder: object) => {
      for (const [key, range] of Object.entries((holder as Holder).parts ?? {})) defer(holder, key, range);
      delete (holder as Holder).parts;
    };

    const head = JSON.parse(file.toString('utf8', 0, offset)) as Head;
    const { sources, resources, definitions } = head.program;
    head.texts.forEach((range, at) => (sources[at]!.text = textAt(range)));
    head.definitions.forEach((range, at) => defer(definitions, at, range));
    [head, ...resources].forEach(deferParts);
    return isCurrent(head) ? head : undefined;
  } catch {
    return undefined;
  }
}

/** Texts are compared, since an install changes every file's times, and reading a small file costs no more than its `stat`. */
function isCurrent({ program: { sources }, listings }: Head): boolean {
  if (!sources.every(({ name, text }) => readFileSync(`${PACKAGE_ROOT}/${name}`, 'utf8') === text)) return false;
  // Any new file counts as an edit, because checking whether it is a source would be slower.
  return (
    Object.keys(listings).every((each) => listingOf(each) === listings[each]) || readBuiltIn().length === sources.length
  );
}
