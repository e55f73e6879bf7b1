/** What a module adds to those that were checked before it. Their rules are brought up to date, and not checked again. */
import { startsWith } from '../values/json.js';
import type { Checker } from './check/checker.js';
import { enumFromInclusions } from './check/inclusions.js';
import type { Outline } from './check/outline.js';
import { placeOf } from './check/blocks.js';
import type { Interface } from './modules.js';
import { conditionsIn, ruleListsOf, type Rule, type Term } from './program.js';
import { readsOf } from './reads.js';
import type { Type } from './types.js';

const includedIn = ({ statements }: Outline) =>
  new Set(statements.flatMap(({ statement }) => (statement.kind === 'include' ? statement.mixin.text : [])));

/** A new keyed list changes how the objects that contain it are compared. That is rare, so everything is checked again. */
export const changesComparison = ({ statements }: Outline, { compared }: Interface): boolean =>
  statements.some(({ statement, block }) => {
    if (statement.kind !== 'field' || !statement.modifiers.some(({ word }) => word === 'key')) return false;
    const { pattern = [] } = placeOf(statement.path, block) ?? {};
    return Object.entries(compared).some(
      ([resource, objects]) => resource === block.resource && objects.some((object) => startsWith(pattern, object)),
    );
  });

/** Gives each `enum(MIXIN.PARAMETER)` the values that the new modules add. */
export function widenEnums({ outline, reporter, resources, facts }: Checker): void {
  const widen = (type: Type): void => {
    if ('of' in type) widen(type.of);
    else if (type.kind === 'object') for (const field of [...type.fields, ...(type.views ?? [])]) widen(field.type);
    else if (type.kind === 'enum' && type.from) Object.assign(type, enumFromInclusions(type.from, outline, reporter));
  };
  if (includedIn(outline).size === 0) return;
  for (const { schema } of resources.values()) widen(schema);
  for (const { type } of facts.values()) widen(type);
}

/** Puts the new inclusions of each mixin into the earlier lists of them. */
export function extendLists(checker: Checker, { mixins }: Interface): void {
  const { outline, definitions, resources } = checker;
  const readsAt = (index: number) => JSON.stringify(readsOf(definitions, [definitions[index]!.body]));
  for (const mixin of includedIn(outline)) {
    if (!Object.hasOwn(mixins, mixin)) continue;
    const { lists, readers, isRendered } = mixins[mixin]!;
    let readsMore = false;
    for (const [name, index] of Object.entries(lists)) {
      const extended = checker.define(outline.qualified.get(name)!);
      if (!extended) continue;
      readsMore ||= readsAt(extended.index) !== readsAt(index);
      definitions[index] = definitions[extended.index]!;
    }
    if (!readsMore) continue;
    if (isRendered) forbidHistoryIn(mixin, checker);
    for (const { resource, ruleset, ordinal } of readers)
      for (const rule of ruleListsOf(resources.get(resource)!).flat())
        if (rule.ruleset === ruleset && rule.ordinal === ordinal) addReads(rule, checker);
  }
}

function forbidHistoryIn(mixin: string, checker: Checker): void {
  for (const { block, args } of checker.outline.withAllInclusions(mixin).inclusions) {
    const values = [...args.values()].flatMap((argument) => checker.define(argument)?.value.term ?? []);
    checker.forbidHistory([...conditionsIn(checker.enter(block).within), ...values]);
  }
}

function addReads(rule: Rule & { condition?: Term; value?: Term }, { definitions }: Checker): void {
  const terms = [rule.condition, rule.value].filter((term) => term !== undefined);
  rule.reads = readsOf(definitions, terms, rule.within, rule.reads);
}
