/** Templates: YAML trees whose `${{ … }}` and directives are checked like any other expression. */
import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  parseAllDocuments,
  type Document,
  type Node,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import { parseBinding, parseExpression, type Parsed } from '../../../grammar/parse.js';
import type { Expr, Name, Span } from '../../../grammar/tree.js';
import type { Json } from '../../values/json.js';
import type { Code } from '../diagnostics.js';
import { LIMITS } from '../limits.js';
import { conditionsIn, type Deploy, type Enclosure, type TemplateNode, type Term } from '../program.js';
import { readsOf } from '../reads.js';
import { ANY, BOOL, INT, STRING, type Type } from '../types.js';
import type { Checker } from './checker.js';
import { bind, conform, demand, infer, interpolate } from './expressions.js';
import { siteIn } from './outline.js';
import { binding, checked, faulty, knowing, type Checked, type Scope } from './scope.js';
import { splitHoles } from './template-holes.js';

const DIRECTIVES = ['$if', '$then', '$else', '$for', '$do', '$include', '$with'];
const NOTHING: TemplateNode = { kind: 'list', items: [] };

/** A YAML node's surroundings. */
interface Spot {
  scope: Scope;
  document: Document;
  /** The sources on the way here, through `$include`. */
  including: number[];
  depth: number;
}

const spanOf = (node: Node): Span => ({ start: node.range?.[0] ?? 0, end: node.range?.[1] ?? 0 });

export class Templates {
  private readonly parsed = new Map<number, Document[]>();
  private budget = 0;

  /** `files` gives each template's source by its path below `templates/`. */
  constructor(
    private readonly files: ReadonlyMap<string, number>,
    private readonly checker: Checker,
  ) {}

  /** The YAML files directly in a folder, by name. Those that start with `_` are only for `$include`. */
  folder(name: Name, scope: Scope): Deploy['documents'] {
    const prefix = `${name.text}/`;
    const paths = [...this.files.keys()].filter(
      (path) => path.startsWith(prefix) && /^[^_/][^/]*\.ya?ml$/.test(path.slice(prefix.length)),
    );
    if (paths.length === 0)
      this.missing(
        name,
        scope,
        'folder',
        [...this.files.keys()].map((path) => path.slice(0, path.lastIndexOf('/'))),
      );
    return paths.sort().flatMap((path) => {
      const source = this.files.get(path)!;
      this.budget = LIMITS.expansion;
      return this.documents(source).map((document) => ({
        site: siteIn({ source }, spanOf(document.contents!)),
        node: this.node(document.contents, {
          scope: { ...scope, source, inTemplate: true },
          document,
          including: [source],
          depth: 0,
        }),
      }));
    });
  }

  /** Objects must follow from the expressed config alone, or they would change again once it is the applied one. */
  forbidHistory(terms: Term[], within: Enclosure[] = []): void {
    for (const term of [...terms, ...conditionsIn(within)]) {
      const { history, fields } = readsOf(this.checker.definitions, [term]);
      if (!history && fields.every(({ world }) => world === 'now')) continue;
      this.checker.reporter.report(
        'misplaced',
        term.site,
        'what is rendered or supplied cannot depend on `previous`, `changed` or `given`',
        'keep the value in a field, with `carry` or `default`',
      );
    }
  }

  private missing(name: Name, scope: Scope, what: string, known: string[]): void {
    this.checker.reporter.unknown(
      'missing-template',
      siteIn(scope, name),
      `template ${what}`,
      name.text,
      known,
      `create templates/${name.text}`,
    );
  }

  private fault(code: Code, span: Span, { scope }: Spot, message: string, advice: string): TemplateNode {
    this.checker.reporter.report(code, siteIn(scope, span), message, advice);
    return NOTHING;
  }

  private documents(source: number): Document[] {
    if (!this.parsed.has(source)) {
      const { reporter } = this.checker;
      const documents = parseAllDocuments(reporter.sources[source]!.text, { prettyErrors: false });
      const [error] = documents.flatMap(({ errors }) => errors);
      if (error)
        reporter.report(
          'bad-template',
          [source, ...error.pos],
          `this is not valid YAML: ${error.message}`,
          'quote a value that holds `: ` or ` #`, or that stands inside `{…}` or `[…]`',
        );
      this.parsed.set(
        source,
        error ? [] : documents.filter(({ contents }) => contents && !(isScalar(contents) && contents.value === null)),
      );
    }
    return this.parsed.get(source)!;
  }

  private node(node: unknown, outer: Spot): TemplateNode {
    const spot = { ...outer, depth: outer.depth + 1 };
    if (!isAlias(node) && !isScalar(node) && !isSeq(node) && !isMap(node)) return NOTHING;
    if (this.budget < 0) return NOTHING;
    if (--this.budget < 0 || spot.depth > LIMITS.depth) {
      this.budget = -1;
      return this.fault(
        'limit',
        spanOf(node),
        spot,
        `this template grows past ${LIMITS.expansion} nodes or ${LIMITS.depth} levels`,
        'split it, and use fewer aliases',
      );
    }
    if (isAlias(node)) {
      const target = node.resolve(spot.document);
      return target
        ? this.node(target, spot)
        : this.fault(
            'bad-template',
            spanOf(node),
            spot,
            `no anchor is named \`${node.source}\``,
            'define it earlier in the same document',
          );
    }
    if (isScalar(node)) return { kind: 'term', term: this.used(node, spot) };
    if (isSeq(node))
      return folded({ kind: 'list', items: node.items.map((item) => this.node(item, spot)) }, node, spot);
    return this.mapping(node, spot);
  }

  private used(node: Scalar, spot: Spot): Term {
    const value = this.scalar(node, spot);
    const [, start, end] = value.term.site;
    return conform(value, { start, end }, spot.scope).term;
  }

  private expression<T>(parsed: Parsed<T>, spot: Spot): T | undefined {
    const [fault] = parsed.faults ?? [];
    if (fault) this.fault(fault.code, fault.span, spot, fault.message, fault.advice);
    return parsed.tree;
  }

  private scalar(node: Scalar, spot: Spot): Checked {
    const { scope } = spot;
    const span = spanOf(node);
    // Kubernetes reads YAML 1.1, in which a file mode such as 0644 is octal.
    const value = (
      typeof node.value === 'number' && /^0[0-7]+$/.test(node.source ?? '') ? parseInt(node.source!, 8) : node.value
    ) as Json;
    if (typeof value !== 'string' || !value.includes('${{')) {
      const types: Record<string, Type> = { string: STRING, boolean: BOOL, number: INT };
      return checked(scope, span, { op: 'value', value }, types[typeof value] ?? ANY, JSON.stringify(value));
    }
    const pieces = splitHoles(value, this.checker.reporter.sources[scope.source]!.text, span);
    if (!pieces) this.fault('bad-template', span, spot, 'a `${{` is not closed', 'end it with `}}`');
    const parts = pieces?.map((piece) =>
      typeof piece === 'string' ? piece : this.expression(parseExpression(piece.code, piece.offset), spot),
    );
    if (!parts?.every((part) => part !== undefined)) return faulty(scope, span);
    const [only] = parts;
    const result =
      parts.length === 1 && typeof only === 'object' ? infer(only, scope) : interpolate(parts, span, scope);
    this.forbidHistory([result.term]);
    return result;
  }

  /** The code of `$if` or `$for`, which may be written bare or in `${{ }}`. */
  private code<T>(
    node: unknown,
    at: Node,
    spot: Spot,
    parse: (text: string, offset: number) => Parsed<T>,
  ): T | undefined {
    if (!isScalar(node))
      return void this.fault(
        'bad-template',
        spanOf(at),
        spot,
        'this directive takes an expression',
        'write it on one line, in quotes if it holds `: `',
      );
    const code = String(node.value)
      .replace(/^\s*\$\{\{([^]*)\}\}\s*$/, '$1')
      .trim();
    const { start, end } = spanOf(node);
    const written = this.checker.reporter.sources[spot.scope.source]!.text.slice(start, end);
    return this.expression(parse(code, start + Math.max(0, written.indexOf(code.slice(0, 8)))), spot);
  }

  /** Directives take effect in this order: `$for`, `$with`, `$if`, `$include`. */
  private mapping(node: YAMLMap, outer: Spot): TemplateNode {
    let spot = outer;
    const within = (scope: Scope) => ({ ...spot, scope });
    const directive = (name: string): unknown => node.get(name, true);
    const has = (name: string) => node.has(name);
    const stray = [
      ['$then', '$if'],
      ['$else', '$if'],
      ['$do', '$for'],
    ].find(([word, needs]) => has(word!) && !has(needs!));
    if (stray)
      return this.fault(
        'bad-template',
        spanOf(node),
        spot,
        `\`${stray[0]}\` has no \`${stray[1]}\` beside it`,
        `add \`${stray[1]}\``,
      );

    const written = has('$for') ? this.code(directive('$for'), node, spot, parseBinding) : undefined;
    if (has('$for') && !written) return NOTHING;
    const opened = written && bind(written, spot.scope);
    if (opened) spot = within(opened.inner);
    if (has('$with')) spot = within(this.parameters(directive('$with'), node, spot));
    const test: Expr | undefined = has('$if') ? this.code(directive('$if'), node, spot, parseExpression) : undefined;
    if (has('$if') && !test) return NOTHING;
    const condition = test && demand(test, spot.scope, BOOL);
    this.forbidHistory([...(opened ? [opened.loop.source] : []), ...(condition ? [condition.term] : [])]);

    let body = this.body(node, within(knowing(spot.scope, condition?.ifTrue ?? [])));
    if (condition) {
      const otherwise = has('$else')
        ? this.node(directive('$else'), within(knowing(spot.scope, condition.ifFalse)))
        : undefined;
      body = { kind: 'if', condition: condition.term, then: body, else: otherwise };
    }
    return opened ? { kind: 'for', loop: opened.loop, body } : body;
  }

  private parameters(given: unknown, at: Node, spot: Spot): Scope {
    let { scope } = spot;
    const pairs = isMap(given) ? given.items : [{ key: undefined, value: undefined }];
    for (const { key, value } of pairs) {
      if (isScalar(key) && isScalar(value)) scope = binding(scope, String(key.value), this.scalar(value, spot));
      else
        this.fault(
          'bad-template',
          spanOf(at),
          spot,
          '`$with` takes names and single values',
          'write a list or an object as `${{ … }}`',
        );
    }
    return scope;
  }

  private body(node: YAMLMap, spot: Spot): TemplateNode {
    const entries: [Term, TemplateNode][] = [];
    for (const { key, value } of node.items) {
      if (!isScalar(key))
        return this.fault(
          'bad-template',
          spanOf(node),
          spot,
          'a key here is not a single value',
          'quote a `${{ … }}` that stands inside `{…}` or `[…]`',
        );
      const name = String(key.value);
      if (name === '<<')
        this.fault('bad-template', spanOf(key), spot, 'templates do not take merge keys', 'use `$include`');
      else if (!/^\$\w+$/.test(name)) entries.push([this.used(key, spot), this.node(value, spot)]);
      else if (!DIRECTIVES.includes(name))
        this.checker.reporter.unknown(
          'bad-template',
          siteIn(spot.scope, spanOf(key)),
          'directive',
          name,
          DIRECTIVES,
          `the directives are: ${DIRECTIVES.join(', ')}`,
        );
    }
    const given = ['$then', '$do']
      .filter((name) => node.has(name))
      .map((name) => this.node(node.get(name, true), spot));
    if (given.length > 0 && entries.length > 0) {
      return this.fault(
        'bad-template',
        spanOf(node),
        spot,
        'keys stand beside `$then` or `$do`',
        'move them under it, or drop it',
      );
    }
    const included = node.get('$include', true) as unknown;
    const parts = [
      ...(isSeq(included) ? included.items : included ? [included] : []).map((path) => this.include(path, node, spot)),
      ...given,
    ];
    if (entries.length > 0 || parts.length === 0) parts.push(folded({ kind: 'map', entries }, node, spot));
    return parts.length === 1 ? parts[0]! : { kind: 'merge', parts, site: siteIn(spot.scope, spanOf(node)) };
  }

  private include(path: unknown, at: Node, spot: Spot): TemplateNode {
    if (!isScalar(path))
      return this.fault(
        'bad-template',
        spanOf(at),
        spot,
        '`$include` takes a path, or a list of them',
        'give paths below templates/',
      );
    const name = { text: String(path.value), ...spanOf(path) };
    const source = this.files.get(name.text);
    if (source === undefined) return (this.missing(name, spot.scope, 'file', [...this.files.keys()]), NOTHING);
    if (spot.including.includes(source))
      return this.fault('cycle', name, spot, `\`${name.text}\` includes itself`, 'break the chain');
    const scope = { ...spot.scope, source };
    // Anything but YAML, such as a script, is included as one string, exactly as it is.
    if (!/\.ya?ml$/.test(name.text)) {
      const { text } = this.checker.reporter.sources[source]!;
      return {
        kind: 'term',
        term: checked(scope, { start: 0, end: text.length }, { op: 'value', value: text }, STRING, name.text).term,
      };
    }
    const items = this.documents(source).map((document) =>
      this.node(document.contents, { ...spot, scope, document, including: [...spot.including, source] }),
    );
    return items.length === 1 ? items[0]! : { kind: 'list', items };
  }
}

/** A collection with nothing to evaluate becomes one constant, which keeps the checked program small. */
function folded(node: TemplateNode & { kind: 'list' | 'map' }, written: Node, { scope }: Spot): TemplateNode {
  const valueOf = (child: TemplateNode) =>
    child.kind === 'term' && child.term.op === 'value' ? child.term.value : undefined;
  const pairs =
    node.kind === 'list'
      ? node.items.map((item) => ['', valueOf(item)])
      : node.entries.map(([term, child]) => [valueOf({ kind: 'term', term }), valueOf(child)]);
  if (pairs.flat().includes(undefined)) return node;
  const value = (node.kind === 'list' ? pairs.flatMap(([, item]) => item) : Object.fromEntries(pairs)) as Json;
  return { kind: 'term', term: { op: 'value', value, site: siteIn(scope, spanOf(written)), type: 'any' } };
}
