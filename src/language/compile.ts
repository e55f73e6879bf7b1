/** From source text to a checked program, or to diagnostics. */
import { parseRuleFile } from '../../grammar/parse.js';
import type { RuleFile, Statement, StatementOf } from '../../grammar/tree.js';
import type { Json } from '../values/json.js';
import { nearest } from '../values/spelling.js';
import { Checker } from './check/checker.js';
import { completeSchema, declareFields, resolveType } from './check/declarations.js';
import { demand } from './check/expressions.js';
import type { Claims } from './check/knowledge.js';
import { outline } from './check/outline.js';
import { byRuleset, siteIn, type Located } from './check/blocks.js';
import { declareResource } from './check/resource-properties.js';
import { checkShape } from './check/shapes.js';
import { StatementChecker } from './check/statements.js';
import { TemplateFiles } from './check/template-files.js';
import { Templates } from './check/templates.js';
import { BrokenRules, Reporter, type Diagnostic } from './diagnostics.js';
import { isPlainFile, oversized } from './limits.js';
import { changesComparison, extendLists, widenEnums } from './link.js';
import { checkChangePolicies, checkMutables } from './lints/change-policy.js';
import { orderFills } from './lints/fill-order.js';
import { reportNeverJudged, reportRivals } from './lints/judged.js';
import { Origins, patternOf } from './lints/origins.js';
import { ShellLint } from './lints/shell.js';
import { joinOverrides, joinWaivers } from './lints/site-changes.js';
import type { CheckedModules } from './modules.js';
import { ruleListsOf, type Fact, type Program, type Resource, type Term } from './program.js';
import { adviceOnKeyword, followsFrom } from './recovery.js';
import type { Site, SourceFile } from './source.js';

export interface Compiled {
  /** Absent if any diagnostic is an error. */
  program?: Program;
  /** What the checker has understood, errors or not. It is for editors, and must never be run. */
  draft?: { program: Program; checker: Checker };
  diagnostics: Diagnostic[];
}

/** With `base`, `files` start with its sources. Only the others are checked, and added to its program. */
export function compile(files: readonly SourceFile[], base?: CheckedModules): Compiled {
  const first = base?.program.sources.length ?? 0;
  const reporter = new Reporter(files);
  const { trees, templates, broken } = parseAll(files, first, reporter);
  // A file that is too large, or hides another, is not read at all.
  if (reporter.diagnostics.some(({ file }) => !broken.has(file))) return { diagnostics: reporter.diagnostics };
  reporter.isEcho = followsFrom([...broken.values()].flat());
  const parseErrors = reporter.diagnostics.length;
  const laidOut = outline(trees, reporter, base);
  // What a misplaced block or `include` declares is unknown, so checking on would only add noise.
  if (reporter.diagnostics.length > parseErrors) return { diagnostics: reporter.diagnostics };

  if (base && changesComparison(laidOut, base.interface)) return compile(files);

  const empty: Program = { sources: [], rulesets: [], resources: [], facts: [], definitions: [] };
  const program = { ...(base?.program ?? empty), sources: [...files] };
  const checker = new Checker(laidOut, reporter, program);
  checker.slots = base?.interface.slots ?? 0;
  widenEnums(checker);
  program.facts.push(...declare(checker, trees));
  program.resources = [...checker.resources.values()];
  const declared = checkStatements(checker, new Templates(new TemplateFiles(templates, reporter)));
  if (base) extendLists(checker, base.interface);
  lint(checker, declared, base);
  if (!reporter.hadErrors) reportIdleMixins(trees, checker);
  for (const { parent, ruleset, source, resource, at } of laidOut.blocks)
    if (!parent) program.rulesets.push({ name: ruleset, source, resource, at: at?.place.pattern });
  const { errors, diagnostics } = reporter;
  return { diagnostics, draft: { program, checker }, ...(errors === 0 && { program }) };
}

/** For callers that cannot continue with broken rules: it throws if there is an error. */
export function programOf(files: readonly SourceFile[], base?: CheckedModules): Program {
  const { program, diagnostics } = compile(files, base);
  if (!program) throw new BrokenRules(diagnostics);
  return program;
}

function parseAll(files: readonly SourceFile[], first: number, reporter: Reporter) {
  /** By file, the text that its syntax errors kept from being read. */
  const broken = new Map<string, string[]>();
  const trees = new Map<number, RuleFile>();
  const templates = new Map<string, number>();
  for (const [index, { name, text, template }] of files.entries()) {
    const earlier = template === undefined ? undefined : templates.get(template);
    const tooLarge = index < first || (template !== undefined && isPlainFile(text)) ? undefined : oversized(text);
    if (tooLarge) reporter.report('limit', [index, 0, 1], tooLarge, 'split it');
    else if (earlier !== undefined) {
      reporter.report(
        'duplicate',
        [index, 0, 1],
        `${files[earlier]!.name} has the same path below templates/`,
        'rename its folder',
      );
    } else if (template !== undefined) templates.set(template, index);
    else if (index >= first) {
      const parsed = parseRuleFile(text);
      const tree = parsed.tree ?? parsed.partial;
      if (tree) trees.set(index, tree);
      if (parsed.lost) broken.set(name, parsed.lost);
      for (const { code, span, message, advice } of parsed.faults ?? [])
        reporter.report(code, siteIn({ source: index }, span), message, adviceOnKeyword(message) ?? advice);
    }
  }
  return { trees, templates, broken };
}

export function statementsOf<K extends Statement['kind']>({ outline }: Checker, kind: K): Located<StatementOf<K>>[] {
  return outline.statements.filter((located): located is Located<StatementOf<K>> => located.statement.kind === kind);
}

/** The resources that this run adds rules to. The others are left unread. */
export const checkedResources = ({ resources, outline }: Checker): Resource[] =>
  [...resources.values()].filter(({ name }) => outline.blocks.some(({ resource }) => resource === name));

function declare(checker: Checker, trees: Map<number, RuleFile>): Fact[] {
  const { reporter, resources } = checker;
  for (const located of statementsOf(checker, 'resource')) {
    const resource = declareResource(located, reporter);
    const earlier = resources.get(resource.name);
    if (earlier) reporter.duplicate(resource.name, [earlier.site, resource.site]);
    else resources.set(resource.name, resource);
  }
  for (const [source, { header }] of trees) {
    if (!header.resource || resources.has(header.resource.text)) continue;
    const known = [...resources.keys()];
    const ofKind = known.filter((name) => nearest(header.resource!.text, [resources.get(name)!.kind]));
    reporter.unknown(
      'unknown-name',
      siteIn({ source }, header.resource),
      'resource',
      header.resource.text,
      known,
      ofKind.length > 0
        ? `that is a kind; write the name of its resource: ${ofKind.join(', ')}`
        : `declare it with \`resource\`, or use one of: ${known.join(', ')}`,
    );
  }
  const fields = statementsOf(checker, 'field').sort((a, b) => a.block.source - b.block.source);
  for (const resource of checkedResources(checker))
    declareFields(
      resource,
      fields.filter(({ block }) => block.resource === resource.name),
      checker,
    );
  const checked = checkedResources(checker);
  for (const resource of resources.values())
    if (checked.includes(resource) || trees.has(resource.site[0])) completeSchema(resource, checker.outline.blocks);

  return statementsOf(checker, 'fact').map(({ statement, block, doc }) => {
    const { name, assumed } = statement;
    const site = siteIn(block, name);
    const type = resolveType(statement.type, block.source, checker);
    const earlier = checker.facts.get(name.text);
    if (earlier) reporter.duplicate(name.text, [earlier.site, site]);
    else checker.facts.set(name.text, { type, assumed, site, hasFallback: statement.fallback !== undefined });
    const value = statement.fallback && demand(statement.fallback, checker.bareScope(block), type);
    const fallback = value && literalOf(value.term);
    if (value && value.type.kind !== 'error' && fallback === undefined) {
      reporter.report(
        'misplaced',
        value.term.site,
        'a fact’s fallback must be a literal',
        'work it out in a `let`, with `??`',
      );
    }
    return { name: name.text, type, site, doc, fallback, assumed };
  });
}

function literalOf(term: Term): Json | undefined {
  if (term.op !== 'list' && term.op !== 'object') return term.op === 'value' ? term.value : undefined;
  const values = (term.op === 'list' ? term.items : term.entries.map(([, value]) => value)).map(literalOf);
  if (!values.every((value) => value !== undefined)) return undefined;
  return term.op === 'list' ? values : Object.fromEntries(term.entries.map(([key], at) => [key, values[at]]));
}

/** Returns what is known at each `field` statement. */
function checkStatements(checker: Checker, templates: Templates): Map<Located, Claims> {
  const declared = new Map<Located, Claims>();
  const isLive = ({ resource }: { resource?: string }) => resource === undefined || checker.resources.has(resource);
  for (const block of checker.outline.blocks.filter(isLive)) {
    checker.enter(block);
    for (const named of block.names.values()) checker.define(named);
  }
  for (const located of checker.outline.statements) {
    const { statement, block } = located;
    const resource = checker.resources.get(block.resource ?? '');
    if (
      !isLive(block) ||
      !checkShape(located, checker) ||
      !resource ||
      statement.kind === 'each' ||
      statement.kind === 'include'
    )
      continue;
    new StatementChecker(located, resource, checker, templates).run();
    if (statement.kind === 'field') declared.set(located, [...checker.settingOf(located).scope.known]);
  }
  return declared;
}

function lint(checker: Checker, declared: Map<Located, Claims>, base?: CheckedModules): void {
  const first = base?.program.sources.length ?? 0;
  const { reporter, outline } = checker;
  reporter.settle();
  const [checked, resources] = [checkedResources(checker), [...checker.resources.values()]];
  const shell = new ShellLint(checker);
  const origins = new Origins(outline.blocks, reporter);
  origins.checkSupplies(checked, base?.interface.deciders);
  for (const resource of checked) {
    const fields = statementsOf(checker, 'field').filter(({ block }) => block.resource === resource.name);
    // The order in which modules were checked decides nothing.
    for (const rules of ruleListsOf(resource)) rules.sort((a, b) => byRuleset(a, b) || a.ordinal - b.ordinal);
    resource.fills = joinOverrides(resource, checker);
    origins.markFills(resource, fields);
    checkMutables(resource, origins, reporter);
    origins.checkParents(resource, fields);
    checkIds(resource, reporter);
    resource.fills = orderFills(resource.fills, reporter);
    const known = fields.map((field) => [patternOf(field).join(), declared.get(field) ?? []] as const);
    checkChangePolicies(resource, new Map(known), reporter);
    for (const { documents } of resource.deploys.filter(outline.isNew))
      for (const { node } of documents) shell.check(node);
  }
  reportRivals(resources, reporter);
  joinWaivers(statementsOf(checker, 'forbid'), statementsOf(checker, 'waive'), resources, reporter);
  if (reporter.hadErrors) return;
  reportNeverJudged(checked, resources, reporter);
  const lets = checker.outline.blocks
    .flatMap(({ names }) => [...names.values()])
    .filter(({ kind }) => kind !== 'argument');
  // A mixin's `let` is used if any one inclusion uses it.
  const used = new Set([...checker.used].map(({ site }) => site.join()));
  for (const { id, site } of lets.filter(({ site }) => site[0] >= first && !used.has(site.join()))) {
    reporter.report('unused-let', site, `\`${id.split('.').at(-1)}\` is never used`, 'use it or remove it');
  }
}

/** A mixin is checked where it is included, so one that nothing includes could hide any mistake. */
function reportIdleMixins(trees: Map<number, RuleFile>, { outline, reporter }: Checker): void {
  const reached = new Set(outline.blocks.map(({ source }) => source));
  for (const [source, { header }] of trees) {
    if (reached.has(source)) continue;
    const message = `\`${header.name.text}\` is never included, so it is not checked`;
    reporter.report('unused-let', siteIn({ source }, header.name), message, 'include it or remove it');
  }
}

function checkIds({ checks, policies, routes, images }: Resource, reporter: Reporter): void {
  const seen = new Map<string, Site>();
  const rules = [...checks, ...policies.filter(({ kind }) => kind !== 'mutable'), ...routes];
  for (const rule of [...rules, ...images.map(({ name, site }) => ({ id: name, site }))]) {
    const earlier = seen.get(rule.id);
    const isFreeze = 'kind' in rule && rule.kind === 'freeze';
    const advice = isFreeze ? 'a freeze is named after its field, so put the two in different rulesets' : undefined;
    if (earlier) reporter.duplicate(rule.id, [earlier, rule.site], advice);
    else seen.set(rule.id, rule.site);
  }
}
