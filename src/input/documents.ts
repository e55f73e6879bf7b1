/** Reads YAML and JSON as kubectl does, and keeps the syntax tree so that a finding can point into it. */
import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  parseAllDocuments,
  type Alias,
  type ErrorCode,
  type ParsedNode,
  type Tags,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import { positionAt } from '../language/source.js';
import { isObject, setKey, startsWith, type Json, type JsonObject, type Path } from '../values/json.js';
import { checkCharacters, INPUT_LIMITS, InputError } from './text.js';

export interface Document {
  file: string;
  value: JsonObject;
  /** The whole file. */
  text: string;
  /** The YAML document that holds it, and its path there, which is empty unless it is an item of a List. */
  root: ParsedNode;
  prefix: Path;
  /** What each alias stands for. */
  aliases: ReadonlyMap<Alias, ParsedNode>;
  /** Numbers with a leading zero, which are octal to kubectl and seldom meant so. */
  octals: Path[];
}

/** kubectl reads YAML 1.1, in which `yes` is true, but leaves dates and base-60 numbers, such as a MAC, as text. */
const likeKubectl = (tags: Tags): Tags =>
  tags.filter((tag) => typeof tag === 'string' || (tag.format !== 'TIME' && !tag.tag.endsWith(':timestamp')));

// The library's own messages can quote the text, which may be a secret.
const CAUSES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'a tab is used for indentation, which YAML forbids; use spaces',
  BAD_INDENT: 'the indentation does not line up with the lines above, or a bracket is not closed',
  BLOCK_AS_IMPLICIT_KEY: 'a key stands inside a value; check the indentation, or quote a value that holds ": "',
  MULTILINE_IMPLICIT_KEY: 'a key has no colon after it, or the next line is indented too far',
  MISSING_CHAR: 'a colon, comma, dash, closing quote or closing bracket is missing, or the indentation is off',
  BAD_DQ_ESCAPE: 'a backslash in double quotes starts no known escape; double it, or use single quotes',
  BAD_SCALAR_START: 'a value starts with a character that YAML reserves; put it in quotes',
  RESOURCE_EXHAUSTION: `it is nested deeper than the limit of ${INPUT_LIMITS.depth} levels`,
};

/** What a line that does not parse gives away. */
const SIGNS: [RegExp, string][] = [
  [/\{\{|\{%|\$\{/, 'this line is not valid YAML, and seems to hold a placeholder that was never filled in'],
  [/^```/, 'this is a Markdown code fence; remove it, and the one that closes it'],
];

function syntaxError(file: string, text: string, { code, pos: [at] }: YAMLError): InputError {
  const position = positionAt(text, at);
  const [line = ''] = text.slice(at - position.column + 1).split('\n', 1);
  const hasTab = /^ *\t/.test(line) && !/^\s*[{[]/.test(text);
  const cause =
    SIGNS.find(([sign]) => sign.test(line))?.[1] ??
    CAUSES[hasTab ? 'TAB_AS_INDENT' : code] ??
    'this is not valid YAML or JSON; check the quotes, brackets and indentation, and put --- between documents';
  return new InputError(file, cause, position);
}

/** The objects in a file. A List, or a plain list, stands for its items. */
export function parseDocuments(file: string, text: string): Document[] {
  checkCharacters(file, text);
  const options = { schema: 'yaml-1.1', customTags: likeKubectl, uniqueKeys: false, prettyErrors: false };
  const converter = new Converter(file, text);
  return parseAllDocuments(text, options).flatMap(({ errors: [error], contents: root }) => {
    if (error) throw syntaxError(file, text, error);
    if (!root) return [];
    const { value: whole, octals } = converter.document(root);
    return itemsOf(whole, []).map(([prefix, value]) => ({
      file,
      value,
      text,
      root,
      prefix,
      aliases: converter.aliases,
      octals: octals.filter((path) => startsWith(path, prefix)).map((path) => path.slice(prefix.length)),
    }));
  });
}

function itemsOf(value: Json | undefined, path: Path): [Path, JsonObject][] {
  if (Array.isArray(value)) return value.flatMap((item, at) => itemsOf(item, [...path, at]));
  if (!isObject(value)) return [];
  const isList = typeof value.kind === 'string' && value.kind.endsWith('List') && Array.isArray(value.items);
  return isList ? itemsOf(value.items, [...path, 'items']) : [[path, value]];
}

type Pair = YAMLMap.Parsed['items'][number];

export const isMergeKey = ({ key }: Pair): boolean => isScalar(key) && key.type === 'PLAIN' && key.source === '<<';

export const keyOf = ({ key }: Pair): string => (isScalar(key) ? key.source : '');

/** Turns nodes into plain data within the limits. The library's own conversion takes quadratic time over keys and aliases. */
class Converter {
  readonly aliases = new Map<Alias, ParsedNode>();
  private readonly anchors = new Map<string, ParsedNode>();
  private readonly anchored = new Set<ParsedNode>();
  private readonly path: (string | number)[] = [];
  private octals: Path[] = [];
  private budget: number = INPUT_LIMITS.values;

  constructor(
    private readonly file: string,
    private readonly text: string,
  ) {}

  document(root: ParsedNode): { value: Json; octals: Path[] } {
    this.anchors.clear();
    this.octals = [];
    return { value: this.convert(root, 0), octals: this.octals };
  }

  private refuse({ range: [start] }: ParsedNode, cause: string): never {
    throw new InputError(this.file, cause, positionAt(this.text, start));
  }

  private convert(node: ParsedNode | null, depth: number): Json {
    if (!node) return null;
    if (depth > INPUT_LIMITS.depth) this.refuse(node, CAUSES.RESOURCE_EXHAUSTION!);
    this.budget -= isScalar(node) ? 1 + (node.source.length >> 4) : 1;
    if (this.budget < 0)
      this.refuse(node, `with its aliases expanded, the file exceeds the limit of ${INPUT_LIMITS.values} values`);
    if (isAlias(node)) return this.convert(this.resolve(node), depth + 1);
    // An alias means the last anchor of its name in the text, so one that is met again through an alias does not count.
    if (node.anchor && !this.anchored.has(node)) {
      this.anchored.add(node);
      this.anchors.set(node.anchor, node);
    }
    if (isSeq(node)) return node.items.map((item, at) => this.under(at, item, depth));
    // `{{ name }}` reads as a map whose key is a map.
    if (isMap(node)) return node.items.some(({ key }) => isMap(key)) ? '{{ … }}' : this.object(node, depth);
    const { value, source } = node;
    if (typeof value === 'number' && /^[-+]?0\d+$/.test(source) && value !== Number(source))
      this.octals.push([...this.path]);
    return value === null || typeof value === 'boolean' || Number.isFinite(value) ? (value as Json) : source;
  }

  private resolve(alias: Alias.Parsed): ParsedNode {
    const target = this.aliases.get(alias) ?? this.anchors.get(alias.source);
    if (!target) this.refuse(alias, 'this alias has no anchor before it; if it is text, put it in quotes');
    this.aliases.set(alias, target);
    return target;
  }

  private under(key: string | number, node: ParsedNode | null, depth: number): Json {
    this.path.push(key);
    const value = this.convert(node, depth + 1);
    this.path.pop();
    return value;
  }

  private object({ items }: YAMLMap.Parsed, depth: number): JsonObject {
    const object: JsonObject = {};
    const own = new Map<string, Pair>();
    for (const pair of items) {
      if (isMergeKey(pair)) {
        this.merge(pair, object, depth);
        continue;
      }
      const key = keyOf(pair);
      const earlier = own.get(key);
      if (earlier) {
        const { line } = positionAt(this.text, earlier.key.range[0]);
        const remedy = depth === 0 ? 'remove one, or put --- between two documents' : 'remove one';
        this.refuse(pair.key, `duplicate key ${JSON.stringify(key.slice(0, 60))}, first on line ${line}; ${remedy}`);
      }
      own.set(key, pair);
      setKey(object, key, this.under(key, pair.value, depth));
    }
    return object;
  }

  private merge({ key, value }: Pair, object: JsonObject, depth: number): void {
    for (const merged of [this.convert(value, depth + 1)].flat()) {
      if (!isObject(merged)) this.refuse(key, 'the merge key << takes a map, or a list of maps');
      for (const name of Object.keys(merged)) if (!Object.hasOwn(object, name)) setKey(object, name, merged[name]);
    }
  }
}
