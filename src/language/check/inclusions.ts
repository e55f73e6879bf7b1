/** How shared rules learn what other rulesets, and packs, have passed to a mixin, without naming any of them. */
import { dottedName, type Expr, type Span } from '../../../grammar/tree.js';
import type { Reporter } from '../diagnostics.js';
import { conditionsIn, type Operation, type Term } from '../program.js';
import { readsOf } from '../reads.js';
import type { Site } from '../source.js';
import { BOOL, ERROR, listOf, type Type } from '../types.js';
import { resolveType } from './declarations.js';
import type { Inclusion, Mixin, Outline } from './outline.js';
import { siteIn } from './blocks.js';
import { checked, faulty, literalText, type Checked, type Scope } from './scope.js';

function mixinNamed(name: string, site: Site, outline: Outline, reporter: Reporter): Mixin | undefined {
  const advice = 'a mixin is a file that starts with `mixin NAME`';
  if (outline.mixins.has(name)) return outline.withAllInclusions(name);
  return void reporter.unknown('unknown-name', site, 'mixin', name, outline.mixins.keys(), advice);
}

/** `inclusions(MIXIN)`: a record of arguments for each `include` whose conditions hold. It needs no term of its own. */
export function checkInclusions(arg: Expr, call: Span, scope: Scope): Checked {
  const { checker } = scope;
  const name = dottedName(arg) ?? '';
  const mixin = mixinNamed(name, siteIn(scope, arg), checker.outline, checker.reporter);
  if (!mixin) return faulty(scope, call);
  const fields = mixin.parameters.map(({ name, optional, type }) => ({
    name: name.text,
    optional,
    type: resolveType(type, mixin.source, checker),
  }));
  const record: Type = { kind: 'object', fields };
  const list = listOf(record);
  const term = (operation: Operation, type: Type) => checked(scope, call, operation, type, '').term;
  const parts = mixin.inclusions.map((inclusion) => {
    const read = readInclusion(inclusion, name, scope);
    if (!read) return undefined;
    const one = term({ op: 'list', items: [term({ op: 'object', entries: read.entries }, record)] }, list);
    if (read.conditions.length === 0) return one;
    const condition = read.conditions.reduce((left, right) => term({ op: 'and', left, right }, BOOL));
    return term({ op: 'if', condition, then: one, else: term({ op: 'list', items: [] }, list) }, list);
  });
  if (!parts.every((part) => part !== undefined)) return faulty(scope, call);
  const args = [term({ op: 'list', items: parts }, listOf(list))];
  const operation = { op: 'call', name: 'flatten', args, mixin: name } as const;
  return checked(scope, call, operation, list, `inclusions(${name})@${scope.world}`);
}

function readInclusion({ block, site, args }: Inclusion, mixin: string, { checker, block: reader }: Scope) {
  const refuse = (code: 'misplaced' | 'cycle', cause: string, advice: string) =>
    void checker.reporter.report(
      code,
      site,
      `${reader.ruleset} lists every \`${mixin}\`, and this one ${cause}`,
      advice,
    );
  if (block.depth > 0) return refuse('misplaced', 'stands in an `each`', 'move it out');
  if (checker.isActive(block)) return refuse('cycle', 'has a `when` that reads that list', 'remove the `when`');
  const conditions = conditionsIn(checker.enter(block).within);
  const entries: [string, Term][] = [];
  for (const [name, declared] of args) {
    const defined = checker.define(declared, site);
    if (!defined) return undefined;
    entries.push([name, { op: 'definition', index: defined.index, args: [], site, type: defined.value.type.kind }]);
  }
  const { fields } = readsOf(checker.definitions, [...conditions, ...entries.map(([, value]) => value)]);
  if (block.resource === reader.resource || fields.length === 0) return { conditions, entries };
  return refuse(
    'misplaced',
    `depends on the fields of ${block.resource}`,
    'include it in a ruleset of its own, with no `when`, and give it literals',
  );
}

/** `enum(MIXIN.PARAMETER)`: its values are the strings that the mixin is given for that parameter. */
export function enumFromInclusions(from: { text: string; site: Site }, outline: Outline, reporter: Reporter): Type {
  const { site } = from;
  const cut = from.text.lastIndexOf('.');
  const mixin = mixinNamed(cut < 0 ? from.text : from.text.slice(0, cut), site, outline, reporter);
  if (!mixin) return ERROR;
  const parameter = from.text.slice(cut + 1);
  const known = mixin.parameters.map(({ name }) => name.text);
  if (!known.includes(parameter)) {
    reporter.unknown('unknown-name', site, 'parameter', parameter, known, 'write `enum(MIXIN.PARAMETER)`');
    return ERROR;
  }
  const seen = new Map<string, { text: string; site: Site }>();
  for (const { args } of mixin.inclusions.toSorted((a, b) => a.site[0] - b.site[0])) {
    const { value, site } = args.get(parameter)!;
    const text = literalText(value);
    const earlier = text !== undefined && seen.get(text.toLowerCase());
    if (!text) reporter.report('misplaced', site, `\`${parameter}\` must be a literal string`, 'write the value out');
    else if (earlier) reporter.duplicate(text, [earlier.site, site]);
    else seen.set(text.toLowerCase(), { text, site });
  }
  return { kind: 'enum', values: [...seen.values()].map(({ text }) => text), from };
}
