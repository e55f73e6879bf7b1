/** Reads YAML and JSON as kubectl does, and keeps the syntax tree so that a finding can point into it. */
import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type Alias,
  type ErrorCode,
  type ParsedNode,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import { positionAt } from '../language/source.js';
import { isObject, setKey, startsWith, type Json, type JsonObject, type Path } from '../values/json.js';
import { parseStructure } from './loose-quotes.js';
import { checkCharacters, INPUT_LIMITS, InputError } from './text.js';
import { isMerge, scalarValue } from './yaml-scalars.js';

export interface Document {
  file: string;
  value: JsonObject;
  /** The whole file. */
  text: string;
  /** Where `text` is only a part of the file: the line that it starts on. */
  firstLine?: number;
  /** The YAML document that holds it, and its path there, which is empty unless it is an item of a List. */
  root: ParsedNode;
  prefix: Path;
  /** What each alias stands for. */
  aliases: ReadonlyMap<Alias, ParsedNode>;
  /** Numbers with a leading zero, which are octal to kubectl and seldom meant so. */
  octals: Path[];
  /**
   * Whether a tool fills in variables before it is applied. If so, an unfilled variable is an unknown value, not an
   * error.
   */
  hasVariables?: boolean;
  /** Of a document that was built from others: where its value at a path was written. */
  writtenAt?: (path: Path) => Written | undefined;
}

export interface Written {
  document: Document;
  path: Path;
}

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

const COLON_AT_END = 'between brackets, a value that ends with a colon can be read in two ways; put it in quotes';

/** The likely cause of a syntax error, judged from its line. */
const SIGNS: [RegExp, string][] = [
  [/\{\{|\{%|\$\{/, 'this line is not valid YAML, and seems to hold a placeholder that was never filled in'],
  [/^```/, 'this is a Markdown code fence; remove it, and the one that closes it'],
  [/[[{].*::[,\]}]/, COLON_AT_END],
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

/** The objects in a file. A List, or a plain list, stands for its items. For helm, the last of two equal keys counts. */
export function parseDocuments(file: string, text: string, { lastKeyCounts = false } = {}): Document[] {
  checkCharacters(file, text);
  const converter = new Converter(file, text, lastKeyCounts);
  return parseStructure(text).flatMap(({ errors: [error], contents: root, directives }, at) => {
    if (error) throw syntaxError(file, text, error);
    if (!root) return [];
    if (at > 0 && !directives.docStart && !isScalar(root))
      throw new InputError(
        file,
        'kubectl ignores what follows "..."; write --- there',
        positionAt(text, root.range[0]),
      );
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
  if (!isList) return [[path, value]];
  // The API server gives the kind once, on the list.
  const { apiVersion, kind } = value as { apiVersion?: Json; kind: string };
  const header = kind === 'List' ? undefined : { apiVersion, kind: kind.replace(/List$/, '') };
  return itemsOf(value.items, [...path, 'items']).map(([at, item]) => [at, header ? { ...header, ...item } : item]);
}

export type Pair = YAMLMap.Parsed['items'][number];

export const isMergeKey = ({ key }: Pair): boolean => isScalar(key) && isMerge(key);

/** A key as kubectl spells it in JSON, where `on` is "true" and `0x10` is "16". */
export function keyOf({ key }: Pair, aliases: Document['aliases']): string {
  const node = isAlias(key) ? aliases.get(key) : key;
  return isScalar(node) ? String(scalarValue(node)) : '';
}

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
    private readonly lastKeyCounts: boolean,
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
    // An alias refers to the last anchor of its name in the text. An anchor that is revisited through an alias does
    // not count.
    if (node.anchor && !this.anchored.has(node)) {
      this.anchored.add(node);
      this.anchors.set(node.anchor, node);
    }
    if (isSeq(node)) return node.items.map((item, at) => this.under(at, item, depth));
    // `{{ name }}` reads as a map whose key is a map.
    if (isMap(node)) return node.items.some(({ key }) => isMap(key)) ? '{{ … }}' : this.object(node, depth);
    const value = scalarValue(node);
    if (value === undefined) this.refuse(node, 'this value is not of the type that its !! tag names');
    if (
      typeof value === 'number' &&
      /^[-+]?0[\d_]+$/.test(node.source) &&
      value !== Number(node.source.replaceAll('_', ''))
    )
      this.octals.push([...this.path]);
    return value;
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
      const key = this.key(pair, depth);
      const earlier = own.get(key);
      if (earlier && !this.lastKeyCounts) {
        const { line } = positionAt(this.text, earlier.key.range[0]);
        const remedy = depth === 0 ? 'remove one, or put --- between two documents' : 'remove one';
        this.refuse(pair.key, `duplicate key ${JSON.stringify(key.slice(0, 60))}, first on line ${line}; ${remedy}`);
      }
      own.set(key, pair);
      setKey(object, key, this.under(key, pair.value, depth));
    }
    return object;
  }

  private key(pair: Pair, depth: number): string {
    const { key } = pair;
    if (isScalar(key) && key.type === 'PLAIN' && /^:[,\]}]/.test(this.text.slice(key.range[1], key.range[1] + 2)))
      this.refuse(key, COLON_AT_END);
    const octals = this.octals.length;
    const value = this.convert(key, depth + 1);
    this.octals.length = octals;
    if (typeof value === 'object') this.refuse(key, 'a key must be text; put it in quotes');
    return String(value);
  }

  /** kubectl lets a merge overwrite the keys above it. Within one merge, the first map wins. */
  private merge({ key, value }: Pair, object: JsonObject, depth: number): void {
    for (const merged of [this.convert(value, depth + 1)].flat().reverse()) {
      if (!isObject(merged)) this.refuse(key, 'the merge key << takes a map, or a list of maps');
      for (const name of Object.keys(merged)) setKey(object, name, merged[name]);
    }
  }
}
