/** The first pass: lays every statement out flat, with `each` and `include` opened, and notes what is named where. */
import memoize from 'lodash/memoize.js';
import { parseRuleFile } from '../../../grammar/parse.js';
import type { Expr, Name, Parameter, RuleFile, Statement, StatementOf } from '../../../grammar/tree.js';
import { literalText } from '../../../grammar/tree.js';
import type { Reporter } from '../diagnostics.js';
import { SPECIAL_FORMS } from '../functions.js';
import { LIMITS } from '../limits.js';
import type { CheckedModules } from '../modules.js';
import type { Site } from '../source.js';
import { ITEM } from '../types.js';
import { anchorOf, byRuleset, clauseOf, placeOf, siteIn, type Block, type Declared, type Located } from './blocks.js';
import { boundsCheck } from './shorthands.js';
import { Catalog } from './catalog.js';

/** One `include`. An optional argument that it leaves out is `null`. */
export interface Inclusion {
  block: Block;
  site: Site;
  args: Map<string, Declared>;
}

export interface Mixin {
  source: number;
  parameters: Parameter[];
  inclusions: Inclusion[];
}

export interface Outline {
  mixins: Catalog<Mixin>;
  /** These two lists cover only the rulesets that this run adds. */
  statements: Located[];
  blocks: Block[];
  /** Definitions by qualified name. */
  qualified: Catalog<Declared>;
  /** Those of the names that are a `def`. */
  functions: string[];
  isNew: (rule: { ruleset: string }) => boolean;
  /** Returns a mixin, after opening the already checked rulesets that include it. */
  withAllInclusions(mixin: string): Mixin;
}

const BUILT_IN_NAMES = ['spec', 'facts', 'images', 'null'];
const NEED_NO_RESOURCE = ['resource', 'fact', 'let', 'def', 'include', 'forbid', 'waive'];

/** Paths are resolved before resources are declared, so this one property is looked up early. */
function rootsIn(files: Iterable<RuleFile>): Map<string, string | undefined> {
  const resources = [...files].flatMap(({ statements }) => statements.filter((each) => each.kind === 'resource'));
  return new Map(
    resources.map(({ name, properties }) => {
      const root = properties.find(({ key }) => key.text === 'root');
      return [name.text, root && literalText(root.value)];
    }),
  );
}

/** An editor asks for the same few files on each keystroke. */
const treeOfChecked = memoize((text: string) => parseRuleFile(text).tree!);

export function outline(files: Map<number, RuleFile>, reporter: Reporter, base?: CheckedModules): Outline {
  return new Outliner(new Map(files), reporter, base).result;
}

class Outliner {
  readonly result: Outline;
  private readonly byName: Catalog<{ source: number; file: RuleFile }>;
  private readonly roots: Map<string, string | undefined>;
  private readonly opened = new Set<string>();
  private readonly added: Set<string>;
  private budget = 0;

  constructor(
    private readonly files: Map<number, RuleFile>,
    private readonly reporter: Reporter,
    private readonly base?: CheckedModules,
  ) {
    const { names = {}, mixins = {} } = base?.interface ?? {};
    const { rulesets = [], resources = [] } = base?.program ?? {};
    this.roots = new Map([...rootsIn(files.values()), ...resources.map(({ name, root }) => [name, root] as const)]);
    this.byName = new Catalog([...rulesets.map(({ name }) => name), ...Object.keys(mixins)], (name) => {
      const { source } = rulesets.find((each) => each.name === name) ?? mixins[name]!;
      files.set(source, treeOfChecked(reporter.sources[source]!.text));
      this.register(source);
    });
    this.result = {
      mixins: new Catalog(Object.keys(mixins), (name) => this.byName.get(name)),
      statements: [],
      blocks: [],
      qualified: new Catalog(Object.keys(names), (name) => this.openOnce([names[name]!.ruleset])),
      functions: Object.keys(names).filter((name) => names[name]!.isFunction),
      isNew: ({ ruleset }) => this.added.has(ruleset),
      withAllInclusions: (name) => this.withAllInclusions(name),
    };

    const added = [...files].flatMap(([source, { header }]) => {
      const earlier = this.byName.get(header.name.text);
      if (!earlier) return this.register(source);
      reporter.duplicate(header.name.text, [
        siteIn({ source }, header.name),
        siteIn(earlier, earlier.file.header.name),
      ]);
      return [];
    });
    this.added = new Set(added);
    this.openOnce(added);
  }

  private register(source: number): string {
    const file = this.files.get(source)!;
    const { kind, name, parameters } = file.header;
    this.byName.set(name.text, { source, file });
    if (kind === 'mixin') this.result.mixins.set(name.text, { source, parameters, inclusions: [] });
    return name.text;
  }

  /** By name, so that the order of files decides nothing. */
  private openOnce(names: Iterable<string>): void {
    for (const name of [...names].sort()) {
      if (this.opened.has(name)) continue;
      this.opened.add(name);
      this.ruleset(this.byName.get(name)!);
    }
  }

  private withAllInclusions(name: string): Mixin {
    this.openOnce(this.base?.interface.mixins[name]?.includers ?? []);
    const mixin = this.result.mixins.get(name)!;
    mixin.inclusions.sort((a, b) => byRuleset(a.block, b.block));
    return mixin;
  }

  private ruleset({ source, file }: { source: number; file: RuleFile }): void {
    const { kind, name, resource, at, when, parameters } = file.header;
    const stray = kind === 'mixin' ? (resource ?? at) : parameters[0];
    if (stray) {
      const advice =
        kind === 'mixin' ? 'the ruleset that includes it decides where it applies' : 'only a `mixin` takes parameters';
      this.reporter.report('misplaced', siteIn({ source }, stray), `a ${kind} cannot have this`, advice);
    }
    if (kind === 'mixin') return;
    const block = this.open({
      source,
      ruleset: name.text,
      prefix: name.text,
      resource: resource?.text,
      root: this.roots.get(resource?.text ?? '') ?? 'spec',
      depth: 0,
      when,
    });
    this.budget = LIMITS.expansion;
    if (at && !(block.at = this.anchor(at, block))) return;
    this.statements(file.statements, block, []);
  }

  private open(block: Omit<Block, 'names'>): Block {
    const opened = { ...block, names: new Map<string, Declared>() };
    if (this.added.has(block.ruleset)) this.result.blocks.push(opened);
    return opened;
  }

  private within(parent: Block, more: Partial<Block>): Block {
    return this.open({ ...parent, when: undefined, each: undefined, parent, lexical: parent, ...more });
  }

  private anchor(written: Expr, block: Block, resolve = anchorOf): Block['at'] {
    const place = resolve(written, block);
    if (place) return { place, written, in: block };
    this.reporter.report(
      'misplaced',
      siteIn(block, written),
      'this is not a field',
      `start from \`${block.root}\`, from an item of \`each\`, or with a dot under \`at\``,
      block.ruleset,
    );
    return undefined;
  }

  private statements(statements: Statement[], block: Block, including: string[]): void {
    for (const statement of statements) {
      if (this.budget-- <= 0) {
        const message = `this ruleset grows past ${LIMITS.expansion} statements`;
        if (this.budget === -1)
          this.reporter.report('limit', siteIn(block, statement), message, 'include fewer mixins');
        return;
      }
      if (!block.resource && !NEED_NO_RESOURCE.includes(statement.kind)) {
        const [message, advice] = [
          `\`${statement.kind}\` needs a resource`,
          'add `for RESOURCE` after the ruleset’s name',
        ];
        return this.reporter.report('misplaced', siteIn(block, statement), message, advice, block.ruleset);
      }
      const ordinal = LIMITS.expansion - this.budget;
      if (this.added.has(block.ruleset))
        this.result.statements.push({ statement, block, ordinal, doc: this.docOf(statement, block.source) });
      if (statement.kind === 'field' && statement.bounds)
        this.statements(
          [boundsCheck(statement, statement.bounds, placeOf(statement.path, block)?.pattern)],
          block,
          including,
        );
      else if (statement.kind === 'each') this.each(statement, block, including);
      else if (statement.kind === 'include') this.include(statement, block, including);
      else if (statement.kind === 'let' || statement.kind === 'def') {
        const parameters = statement.kind === 'def' ? statement.parameters : [];
        this.define(block, statement.name, { kind: statement.kind, block, value: statement.value, parameters });
      }
    }
  }

  private define(block: Block, name: Name, named: Omit<Declared, 'id' | 'site'>): void {
    const defined = { ...named, id: `${block.prefix}.${name.text}`, site: siteIn(named.block, name) };
    const shared = block.depth === 0 && named.kind !== 'argument';
    const earlier = block.names.get(name.text) ?? (shared ? this.result.qualified.get(defined.id) : undefined);
    if (earlier) return this.reporter.duplicate(name.text, [defined.site, earlier.site]);
    if ((named.kind === 'def' ? SPECIAL_FORMS : BUILT_IN_NAMES).some((each) => each === name.text))
      return this.reporter.report('duplicate', defined.site, `\`${name.text}\` is built in`, 'choose another name');
    block.names.set(name.text, defined);
    if (!shared) return;
    if (named.kind === 'def' && !this.result.qualified.has(defined.id)) this.result.functions.push(defined.id);
    this.result.qualified.set(defined.id, defined);
  }

  private each(statement: StatementOf<'each'>, block: Block, including: string[]): void {
    const { binding } = statement;
    const list = this.anchor(binding.source, block, placeOf)?.place;
    if (!list) return;
    const each = { ...binding, place: { pattern: [...list.pattern, ITEM], cursor: block.depth } };
    const inner = this.within(block, { each, depth: block.depth + 1, when: clauseOf(statement, 'when') });
    this.statements(statement.body, inner, including);
  }

  private include(statement: StatementOf<'include'>, block: Block, including: string[]): void {
    const { mixin: name, args } = statement;
    const site = siteIn(block, name);
    const mixin = this.byName.get(name.text);
    if (mixin?.file.header.kind !== 'mixin') {
      const known = this.result.mixins.keys();
      return this.reporter.unknown(
        'unknown-name',
        site,
        'mixin',
        name.text,
        known,
        'a mixin is a file that starts with `mixin NAME`',
      );
    }
    if (including.includes(name.text) || including.length >= LIMITS.depth) {
      return this.reporter.report(
        'cycle',
        site,
        `\`${name.text}\` includes itself`,
        `break the chain ${[...including, name.text].join(' → ')}`,
      );
    }
    const { parameters, when } = mixin.file.header;
    const names = parameters.map((parameter) => parameter.name.text);
    const extra = args.find(({ key }) => !names.includes(key.text));
    if (extra)
      return this.reporter.unknown(
        'unknown-name',
        siteIn(block, extra.key),
        'parameter',
        extra.key.text,
        names,
        `it takes: ${names.join(', ') || 'none'}`,
      );
    const omitted = parameters.filter(({ name }) => !args.some(({ key }) => key.text === name.text));
    const missing = omitted.find(({ optional }) => !optional)?.name.text;
    if (missing)
      return this.reporter.report(
        'missing-clause',
        site,
        `\`${name.text}\` needs \`${missing}\``,
        `write \`include ${name.text}(${missing}: …)\``,
      );

    const outer = this.within(block, { when: clauseOf(statement, 'when') });
    const at = statement.at ? this.anchor(statement.at, outer) : block.at;
    if (statement.at && !at) return;
    const prefix = statement.as ? `${block.prefix}.${statement.as.text}` : block.prefix;
    const inner = this.within(outer, { source: mixin.source, lexical: undefined, prefix, at, when });
    const nothing: Expr = { kind: 'name', name: 'null', start: name.start, end: name.end };
    const nulls = omitted.map((parameter) => ({ key: { ...name, text: parameter.name.text }, value: nothing }));
    for (const { key, value } of [...args, ...nulls]) {
      const declared = { parameter: parameters[names.indexOf(key.text)]!, source: mixin.source };
      this.define(inner, key, { kind: 'argument', block: outer, value, parameters: [], declared });
    }
    this.result.mixins.get(name.text)!.inclusions.push({ block: inner, site, args: new Map(inner.names) });
    this.statements(mixin.file.statements, inner, [...including, name.text]);
  }

  /** The `##` lines directly above a statement. */
  private docOf(statement: Statement, source: number): string | undefined {
    if (!['field', 'fact', 'resource'].includes(statement.kind)) return undefined;
    const { text } = this.reporter.sources[source]!;
    const lines: string[] = [];
    let below = statement.start;
    for (const comment of this.files.get(source)!.comments.toReversed()) {
      if (comment.start > statement.start) continue;
      if (!comment.text.startsWith('##') || !/^[ \t\r]*\n[ \t]*$/.test(text.slice(comment.end, below))) break;
      lines.unshift(comment.text.slice(2).trim());
      below = comment.start;
    }
    return lines.join(' ') || undefined;
  }
}
