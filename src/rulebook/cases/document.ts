/** A YAML file of test cases, read so that every mistake can be shown at its line. */
import { isAlias, isMap, isNode, isScalar, isSeq, parseDocument, visit, type Document, type ErrorCode } from 'yaml';
import { BrokenRules, diagnose, type Diagnostic } from '../../language/diagnostics.js';
import type { Source } from '../../language/source.js';
import { adviceOnName } from '../../language/synonyms.js';
import type { Json } from '../../values/json.js';

const ON_YAML = 'check the indentation, put no dash before a case’s name, and quote a value that holds `: `';

const YAML_FAULTS: Partial<Record<ErrorCode, [message: string, advice: string]>> = {
  DUPLICATE_KEY: ['this name is used twice', 'rename one, or merge the two'],
  TAB_AS_INDENT: ['a tab is used for indentation', 'use spaces'],
  MULTILINE_IMPLICIT_KEY: ['this name has no colon', 'end it with `:`'],
};

/** Characters which show that YAML took a whole entry, or a whole list, as one name. */
const IN_NAME: [sign: RegExp, advice: string][] = [
  [/[=:]/, 'write `NAME: VALUE`, with a colon and a space'],
  [/,/, 'put a list in square brackets'],
];

/** A key and its value, or an item of a list, whose `name` is then its own text. */
export class CaseEntry {
  private constructor(
    private readonly source: Source,
    private readonly document: Document,
    readonly name: string,
    private readonly key: unknown,
    private readonly node: unknown,
  ) {}

  static root(source: Source): CaseEntry {
    const document = parseDocument(source.text, { prettyErrors: false });
    const [error] = document.errors;
    const root = new CaseEntry(source, document, source.name, undefined, document.contents);
    if (error) {
      const [message, advice] = YAML_FAULTS[error.code] ?? [`this is not valid YAML: ${error.message}`, ON_YAML];
      throw root.mistake(message, advice, error.pos);
    }
    visit(document, {
      Alias(_, alias) {
        if (!alias.resolve(document))
          throw root.mistake(`no anchor is named \`${alias.source}\``, 'define it earlier in the file', alias.range!);
      },
    });
    return root;
  }

  get file(): string {
    return this.source.name;
  }

  /** Whether it holds a path, or a list of them, where it could hold keys and values. */
  get namesFiles(): boolean {
    return typeof this.value === 'string' || isSeq(this.resolved);
  }

  /** Whether nothing follows the key. YAML reads that as null. */
  get isBlank(): boolean {
    return !this.node || (isScalar(this.node) && this.node.value === null && !this.node.source);
  }

  private get range(): readonly number[] {
    return (isNode(this.key) && this.key.range) || [];
  }

  mistake(message: string, advice: string, [start = 0, end = 1] = this.range): BrokenRules {
    return new BrokenRules([diagnose([this.source], 'bad-case', [0, start, end], message, advice)]);
  }

  unknown(what: string, known: readonly string[], otherwise: string, name = this.name): BrokenRules {
    otherwise = IN_NAME.find(([sign]) => sign.test(this.isBlank ? this.name : name))?.[1] ?? otherwise;
    return this.mistake(`unknown ${what} \`${name}\``, adviceOnName(name, known) ?? otherwise);
  }

  failure(message: string, advice = 'fix the rule, or the case'): Diagnostic {
    const [start = 0, end = 1] = this.range;
    return diagnose([this.source], 'case-failed', [0, start, end], message, advice);
  }

  private get resolved(): unknown {
    return isAlias(this.node) ? this.node.resolve(this.document) : this.node;
  }

  get value(): Json {
    return isNode(this.node) ? (this.node.toJS(this.document) as Json) : null;
  }

  get text(): string {
    const { value } = this;
    if (typeof value !== 'string') throw this.mistake(`\`${this.name}\` takes text`, 'write one word or sentence');
    return value;
  }

  get entries(): CaseEntry[] {
    const { resolved } = this;
    const advice = isSeq(resolved)
      ? 'this is a list; write each entry as `NAME: VALUE`, with no dash'
      : 'write `PATH: VALUE` below it, or `{}` for none';
    if (!isMap(resolved)) throw this.mistake(`\`${this.name}\` takes keys and values`, advice);
    return resolved.items.map(({ key, value }) => this.child(key, value));
  }

  /** One name, a list of them, or names with values. */
  get names(): CaseEntry[] {
    const { resolved } = this;
    if (isMap(resolved)) return this.entries;
    return (isSeq(resolved) ? resolved.items : [resolved]).map((item) => this.child(item, undefined));
  }

  /** The entries by key, of which there may be only these. */
  fields<K extends string>(...keys: K[]): Partial<Record<K, CaseEntry>> {
    const { entries } = this;
    const stray = entries.find(({ name }) => !keys.includes(name as K));
    if (stray) throw stray.unknown('key', keys, `the keys here are: ${keys.join(', ')}`);
    return Object.fromEntries(entries.map((entry) => [entry.name, entry])) as Partial<Record<K, CaseEntry>>;
  }

  private child(key: unknown, value: unknown): CaseEntry {
    if (!isScalar(key)) throw this.mistake(`\`${this.name}\` holds a name that is not text`, 'write one name there');
    return new CaseEntry(this.source, this.document, key.source ?? String(key.value), key, value);
  }
}
