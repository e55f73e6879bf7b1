/** Templates: YAML trees that their directives shape, checked in the scope of the ruleset that deploys them. */
import { isAlias, isMap, isNode, isScalar, isSeq, type Document, type Node, type Scalar, type YAMLMap } from 'yaml';
import { parseBinding, parseExpression } from '../../../grammar/parse.js';
import type { Name } from '../../../grammar/tree.js';
import type { Json } from '../../values/json.js';
import type { Code } from '../diagnostics.js';
import { isPlainFile, LIMITS } from '../limits.js';
import type { Deploy, TemplateNode, Term } from '../program.js';
import { BOOL, STRING } from '../types.js';
import { bind, demand } from './expressions.js';
import { siteIn } from './blocks.js';
import { binding, checked, faulty, knowing, type Scope } from './scope.js';
import { isYaml, type TemplateFiles } from './template-files.js';
import { checkScalar, directiveCode, namedScalar, spanOf, usedScalar } from './template-scalars.js';

const DIRECTIVES = ['$if', '$then', '$else', '$for', '$do', '$include', '$with'];
const PARTNERS = { $then: '$if', $else: '$if', $do: '$for' };
const NOTHING: TemplateNode = { kind: 'list', items: [] };

/** A YAML node's surroundings. */
interface Spot {
  scope: Scope;
  document: Document;
  /** The sources on the way here, through `$include`. */
  including: number[];
  depth: number;
}

function fault(
  node: Node,
  { scope }: Spot,
  message: string,
  advice: string,
  code: Code = 'bad-template',
): TemplateNode {
  scope.checker.reporter.report(code, siteIn(scope, spanOf(node)), message, advice);
  return NOTHING;
}

export class Templates {
  private budget = 0;

  constructor(private readonly files: TemplateFiles) {}

  folder(name: Name, outer: Scope): Deploy['documents'] {
    return this.files.folder(name, outer).flatMap((source) => {
      const scope = { ...outer, source, inTemplate: true };
      this.budget = LIMITS.expansion;
      return this.documents({ scope, including: [source], depth: 0 });
    });
  }

  /** The YAML documents of the scope's file. */
  private documents(spot: Omit<Spot, 'document'>): Deploy['documents'] {
    const { scope } = spot;
    const isPlain = isPlainFile(scope.checker.reporter.sources[scope.source]!.text);
    return this.files.documents(scope.source).map((document) => {
      const site = siteIn(scope, spanOf(document.contents!));
      const node = isPlain ? plain({ ...spot, document }) : this.node(document.contents, { ...spot, document });
      return { site, node };
    });
  }

  private node(node: unknown, outer: Spot): TemplateNode {
    const spot = { ...outer, depth: outer.depth + 1 };
    if (!isNode(node) || this.budget < 0) return NOTHING;
    if (--this.budget < 0 || spot.depth > LIMITS.depth) {
      this.budget = -1;
      const message = `this template grows past ${LIMITS.expansion} nodes or ${LIMITS.depth} levels`;
      return fault(node, spot, message, 'split it, and use fewer aliases', 'limit');
    }
    if (isScalar(node)) return { kind: 'term', term: usedScalar(node, spot.scope) };
    if (isSeq(node))
      return folded({ kind: 'list', items: node.items.map((item) => this.node(item, spot)) }, node, spot);
    if (!isAlias(node)) return this.mapping(node, spot);
    const target = node.resolve(spot.document);
    if (target) return this.node(target, spot);
    return fault(node, spot, `no anchor is named \`${node.source}\``, 'define it earlier in the same document');
  }

  /** Directives take effect in this order: `$for`, `$with`, `$if`, `$include`. */
  private mapping(node: YAMLMap, spot: Spot): TemplateNode {
    if (!hasSoundKeys(node, spot)) return NOTHING;
    let { scope } = spot;
    const { checker } = scope;

    const repeat = node.has('$for') && directiveCode(node.get('$for', true), node, scope, parseBinding);
    if (repeat === undefined) return NOTHING;
    const opened = repeat && bind(repeat, scope);
    if (opened) scope = opened.inner;
    if (node.has('$with')) scope = withNames(node.get('$with', true), node, { ...spot, scope });
    const test = node.has('$if') && directiveCode(node.get('$if', true), node, scope, parseExpression);
    if (test === undefined) return NOTHING;
    const condition = test && demand(test, scope, BOOL);
    checker.forbidHistory([...(opened ? [opened.loop.source] : []), ...(condition ? [condition.term] : [])]);

    let body = this.body(node, { ...spot, scope: condition ? knowing(scope, condition.ifTrue) : scope });
    if (condition) {
      const otherwise = node.has('$else')
        ? this.node(node.get('$else', true), { ...spot, scope: knowing(scope, condition.ifFalse) })
        : undefined;
      body = { kind: 'if', condition: condition.term, then: body, else: otherwise };
    }
    return opened ? { kind: 'for', loop: opened.loop, body } : body;
  }

  private body(node: YAMLMap, spot: Spot): TemplateNode {
    const entries = node.items.flatMap(({ key, value }): [Term, TemplateNode][] =>
      isScalar(key) && !DIRECTIVES.includes(key.source!) ? [this.entry(key, value, spot)] : [],
    );
    const given = ['$then', '$do']
      .filter((name) => node.has(name))
      .map((name) => this.node(node.get(name, true), spot));
    if (given.length > 0 && entries.length > 0) {
      const advice = node.has('else') ? 'write `$else` with its dollar sign' : 'move them under it, or drop it';
      return fault(node, spot, 'keys stand beside `$then` or `$do`', advice);
    }

    const included = node.get('$include', true) as unknown;
    const paths = isSeq(included) ? included.items : included ? [included] : [];
    const parts = [...paths.map((path) => this.include(path, node, spot)), ...given];
    if (entries.length > 0 || parts.length === 0) parts.push(folded({ kind: 'map', entries }, node, spot));
    return parts.length === 1 ? parts[0]! : { kind: 'merge', parts };
  }

  /** `key?: ${{ value }}` is left out while the value is absent. */
  private entry(key: Scalar, value: unknown, spot: Spot): [Term, TemplateNode] {
    const name = usedScalar(key, spot.scope);
    if (key.type !== 'PLAIN' || !key.source!.endsWith('?')) return [name, this.node(value, spot)];
    if (name.op !== 'value' || !isScalar(value))
      return [name, fault(key, spot, 'only a plain key with a single value can end in `?`', 'use `$if` in its value')];
    const { term } = checkScalar(value, spot.scope);
    const condition: Term = { op: 'has', of: term, site: term.site, type: 'bool' };
    return [
      { ...name, value: key.source!.slice(0, -1) },
      { kind: 'if', condition, then: { kind: 'term', term } },
    ];
  }

  private include(path: unknown, at: Node, spot: Spot): TemplateNode {
    if (!isScalar(path))
      return fault(at, spot, '`$include` takes a path, or a list of them', 'give paths below templates/');
    const name = String(path.value);
    const source = this.files.file({ text: name, ...spanOf(path) }, spot.scope);
    if (source === undefined) return NOTHING;
    if (spot.including.includes(source))
      return fault(path, spot, `\`${name}\` includes itself`, 'break the chain', 'cycle');
    const scope = { ...spot.scope, source, includedAt: siteIn(spot.scope, spanOf(path)) };
    // Anything but YAML, such as a script, is included as one string, exactly as it is.
    if (!isYaml(name)) {
      const { text } = scope.checker.reporter.sources[source]!;
      const { term } = checked(scope, { start: 0, end: text.length }, { op: 'value', value: text }, STRING, name);
      return { kind: 'term', term };
    }
    const items = this.documents({ ...spot, scope, including: [...spot.including, source] }).map(({ node }) => node);
    return items.length === 1 ? items[0]! : { kind: 'list', items };
  }
}

function plain(spot: Spot): TemplateNode {
  const { document, scope } = spot;
  try {
    const value = document.toJS({ maxAliasCount: 0 }) as Json;
    return { kind: 'term', term: { op: 'value', value, site: siteIn(scope, spanOf(document.contents!)), type: 'any' } };
  } catch {
    return fault(
      document.contents!,
      spot,
      'a file of this size cannot have aliases',
      'write their values out',
      'limit',
    );
  }
}

/** What a faulty directive would have bound or proved is unknown, so nothing beside it is checked. */
function hasSoundKeys(node: YAMLMap, spot: Spot): boolean {
  const { reporter } = spot.scope.checker;
  const before = reporter.errors;
  for (const { key, value } of node.items) {
    if (!isScalar(key)) {
      const advice = 'a hole is `${{ … }}`, and needs quotes inside `{…}` or `[…]`';
      fault(node, spot, 'a key here is not a single value', advice);
    } else if (key.source === '<<') fault(key, spot, 'templates do not take merge keys', 'use `$include`');
    else if (value === null) fault(key, spot, 'this key has no value', 'give it one, or remove it');
    else if (/^\$\w+$/.test(key.source!) && !DIRECTIVES.includes(key.source!)) {
      const advice = `the directives are: ${DIRECTIVES.join(', ')}`;
      reporter.unknown('bad-template', siteIn(spot.scope, spanOf(key)), 'directive', key.source!, DIRECTIVES, advice);
    }
  }
  const [word, partner] =
    Object.entries(PARTNERS).find(([word, partner]) => node.has(word) && !node.has(partner)) ?? [];
  if (word && reporter.errors === before) {
    let advice = `add \`${partner}\``;
    if (node.has(partner!.slice(1))) advice = `write \`${partner}\` with its dollar sign`;
    else if (word === '$then' && node.has('$for')) advice = 'write `$do` for the body of a `$for`';
    fault(node, spot, `\`${word}\` has no \`${partner}\` beside it`, advice);
  }
  return reporter.errors === before;
}

function withNames(given: unknown, at: Node, spot: Spot): Scope {
  let { scope } = spot;
  for (const { key, value } of isMap(given) ? given.items : [{ key: undefined, value: undefined }]) {
    const name = isScalar(key) ? key.source! : '';
    const isSound = name !== '' && isScalar(value);
    if (!isSound) fault(at, spot, '`$with` takes names and single values', 'write a list or an object as `${{ … }}`');
    scope = binding(scope, name, isSound ? namedScalar(name, value, scope) : faulty(scope, spanOf(at)));
  }
  return scope;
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
