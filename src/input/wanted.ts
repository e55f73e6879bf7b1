/** Says, without parsing it, whether a text or a file of a dump can hold an object that matters. */
import escapeRegExp from 'lodash/escapeRegExp.js';
import memoize from 'lodash/memoize.js';
import once from 'lodash/once.js';
import { apiVersionsOf, type Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import { groupOf } from '../values/api-version.js';
import { parsePath } from '../values/json.js';
import { nearest } from '../values/spelling.js';
import { hasPathOf } from './bare-files.js';

/** A kind of object that gives facts, or only the one of that name. */
export interface WantedKind {
  apiVersion: string;
  kind: string;
  name?: string;
}

interface Kind {
  group: string;
  kind: string;
  name?: string;
  /** Words of which its text must hold one. */
  marks?: string[];
  /** False if rules only read it. */
  isJudged: boolean;
}

/** The documents of a text. */
export const partsOf = (text: string): string[] => text.split(/^(?=---(?:\s|$))/m);

/** Empty for JSON, for a List, and for a document with no kind or with two, as when a `---` is missing. */
export function headerOf(part: string): { kind?: string; apiVersion?: string } {
  // Any kind of space matches, so that a document with a no-break space is parsed and its error is reported.
  const [[, kind] = [], second] = part.matchAll(/^kind:[^\S\n]+["']?(\w+)/gm);
  const [, apiVersion] = /^apiVersion:[^\S\n]+["']?([\w./-]+)/m.exec(part) ?? [];
  return kind && !second && !kind.endsWith('List') ? { kind, apiVersion } : {};
}

const anyOf = (patterns: string[], flags = '') => new RegExp([...new Set(patterns)].join('|') || '(?!)', flags);
const kindSign = ({ kind }: Kind) => `kind[\\\\"': ]+${escapeRegExp(kind)}(List)?\\b`;

/** The first key of a mark's path where `start` matches, and then the others or the value. */
function signOfMark(mark: string, start: string): string {
  const [path = '', value] = mark.split('=');
  const [first, ...rest] = parsePath(path).flatMap((key) =>
    typeof key === 'string' ? `${escapeRegExp(key)}["']?:` : [],
  );
  const last = rest.at(-1);
  return `${start}${first}${last ? `[^]*?${last}` : ''}${value ? ` *["']?${escapeRegExp(value)}\\b` : ''}`;
}

/** A mark stands at the top of a file, below one of the keys that hold such a file, or in the path of a JSON patch. */
function signsOfBare({ markedBy = [], under = [] }: Resource): string[] {
  const below = under.map((key) => `^${escapeRegExp(key)}\\w*:.*\\r?\\n([ #\\r].*\\r?\\n|\\n)*? +["']?`);
  return markedBy.flatMap((mark) => [
    ...[`(^["']?|^ *")`, ...below].map((start) => signOfMark(mark, start)),
    `path["']?: *["']?/${escapeRegExp(parsePath(mark).slice(0, 2).join('/'))}\\b`,
  ]);
}

export class Wanted {
  readonly #kinds: Kind[];
  readonly providerGroups: string[];

  constructor(
    private readonly rules: Rules,
    factKinds: readonly WantedKind[],
  ) {
    const { resources } = rules.program;
    this.providerGroups = resources.flatMap(({ providerGroups = [] }) => providerGroups);
    this.#kinds = [
      ...resources
        .filter(({ recognizedBy, bare }) => !recognizedBy && !bare)
        .flatMap((resource) => {
          const { kind, singleton: name, record, standalone, readOnly } = resource;
          // A patch or a generator that names the object need have none of its marks.
          const marks = (name ? undefined : resource.markedBy)?.map(
            (mark) => mark.split('=')[1] ?? String(parsePath(mark).at(-1)),
          );
          return [
            ...apiVersionsOf(resource).map((apiVersion) => ({ group: groupOf(apiVersion), kind, name, marks })),
            ...(record ? [{ group: '', kind: 'ConfigMap', name: record }] : []),
            ...(standalone ? [{ group: standalone.group, kind: standalone.kind }] : []),
          ].map((each) => ({ ...each, isJudged: !readOnly }));
        }),
      ...factKinds.map(({ apiVersion, kind, name }) => ({ group: groupOf(apiVersion), kind, name, isJudged: false })),
    ];
  }

  /** For a document whose kind does not stand on a line of its own. */
  readonly #signs = once(() => {
    const signOf = (each: Kind) =>
      each.name && !each.group.includes('.') ? `name["': ]+${escapeRegExp(each.name)}(?![\\w-])` : kindSign(each);
    const signs = (isJudged: boolean) =>
      this.#kinds
        .filter((each) => each.isJudged === isJudged)
        .flatMap((each) => each.marks?.map((mark) => `"${escapeRegExp(mark)}" *:`) ?? signOf(each));
    const groups = [
      ...this.#kinds.flatMap(({ group, isJudged }) => (isJudged && group.includes('.') ? group : [])),
      ...this.providerGroups,
    ];
    const keys = this.rules.program.resources.flatMap(({ recognizedBy = [] }) => recognizedBy);
    return {
      bare: anyOf(this.rules.program.resources.filter(({ bare }) => bare).flatMap(signsOfBare), 'm'),
      judged: anyOf(
        [
          ...signs(true),
          ...groups.map((group) => `apiVersion["': ]+${escapeRegExp(group)}/`),
          ...keys.map((key) => `(^|")${escapeRegExp(key)}"?:`),
        ],
        'm',
      ),
      read: anyOf(signs(false)),
    };
  });

  readonly #kindsLike = memoize((header: string) => {
    const [kind = '', group = ''] = header.split(' ');
    return this.#kinds.filter((each) =>
      group !== '' && each.group === group
        ? nearest(kind, [each.kind])
        : each.kind.toLowerCase() === kind.toLowerCase() && (group === '' || nearest(group, [each.group])),
    );
  });

  /** What rules do with a document. A kind that is nearly a known one counts, so that it is reported. */
  useOf(part: string): 'judged' | 'read' | undefined {
    const { kind, apiVersion = '' } = headerOf(part);
    if (this.isBareText(part)) return 'judged';
    if (kind === undefined) {
      const { judged, read } = this.#signs();
      return judged.test(part) ? 'judged' : read.test(part) ? 'read' : undefined;
    }
    const matches = this.#kindsLike(`${kind} ${groupOf(apiVersion)}`).filter(
      ({ name, group, isJudged, marks }) =>
        (!name || (isJudged && group.includes('.')) || part.includes(name)) &&
        (marks?.some((mark) => part.includes(mark)) ?? true),
    );
    if (matches.some(({ isJudged }) => isJudged) || this.isOfProvider(apiVersion)) return 'judged';
    return matches.length > 0 ? 'read' : undefined;
  }

  isBareText(text: string): boolean {
    return !/^metadata:/m.test(text) && this.#signs().bare.test(text);
  }

  /** Whether a file is a config by its path alone. */
  isBarePath(path: string): boolean {
    return this.rules.program.resources.some((resource) => hasPathOf(resource, path));
  }

  isOfProvider(apiVersion: unknown): boolean {
    return typeof apiVersion === 'string' && this.providerGroups.includes(groupOf(apiVersion));
  }

  readonly #embedded = once(() =>
    anyOf(this.providerGroups.map((group) => `apiVersion[\\\\"': ]+${escapeRegExp(group)}/`)),
  );

  /** Whether a text holds a provider's object somewhere inside, as the values of some charts do. */
  isEmbeddedIn(text: string): boolean {
    return this.#embedded().test(text);
  }

  /** A dump files its objects by group and plural, such as `core` and `nodes`. */
  isFiledUnder(folder: string, plural: string): boolean {
    return this.#kinds.some(
      ({ group, kind }) =>
        folder === (group || 'core') &&
        new RegExp(`^${escapeRegExp(kind).replace(/y$/, '[yi]')}e?s?$`, 'i').test(plural),
    );
  }
}
