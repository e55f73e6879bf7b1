/**
 * Each rule file is a module. The build checks the built-in ones once, and stores their program with this interface.
 * More files are then checked against the interface. A built-in file is parsed again only if they use one of its names.
 */
import type { Checker } from './check/checker.js';
import { decidersIn } from './lints/origins.js';
import { ruleListsOf, type Program, type Resource, type Rule, type Term } from './program.js';
import { fieldsOf, type Pattern, type Type } from './types.js';

export interface Interface {
  /** Each `let` and `def` that other rulesets can name. */
  names: Record<string, { ruleset: string; isFunction: boolean }>;
  mixins: Record<string, MixinInterface>;
  /** By resource: the objects that rules compare as a whole, which depends on the keys of the lists in them. */
  compared: Record<string, Pattern[]>;
  /** For each fact, a rule whose result depends on it. */
  deciders: Record<string, string>;
  /** How many variable slots are taken. */
  slots: number;
}

interface MixinInterface {
  source: number;
  /** The rulesets that include it. */
  includers: string[];
  /** The index of each definition that holds its `inclusions`, by name. */
  lists: Record<string, number>;
  /** The rules that read those, however indirectly. */
  readers: (Pick<Rule, 'ruleset' | 'ordinal'> & { resource: string })[];
  /** Whether one of them renders or supplies something. */
  isRendered: boolean;
}

/** Checking more files adds to the program in place, so each check needs a copy of its own. */
export interface CheckedModules {
  program: Program;
  interface: Interface;
}

export function interfaceOf(program: Program, checker: Checker): Interface {
  const { qualified, mixins } = checker.outline;
  const result: Interface = {
    names: {},
    mixins: {},
    compared: {},
    deciders: decidersIn(program.resources),
    slots: checker.slots,
  };
  for (const name of mixins.keys()) {
    const { source, inclusions } = mixins.get(name)!;
    const includers = [...new Set(inclusions.map(({ block }) => block.ruleset))];
    result.mixins[name] = { source, includers, lists: {}, readers: [], isRendered: false };
  }
  const unnamed = new Set([...checker.types.keys()].filter(mixinOf));
  for (const name of qualified.keys()) {
    const named = qualified.get(name)!;
    result.names[name] = { ruleset: named.block.ruleset, isFunction: named.kind === 'def' };
    const { index } = checker.define(named)!;
    for (const term of termsBelow(program.definitions[index]!.body))
      if (unnamed.delete(term)) result.mixins[mixinOf(term)!]!.lists[name] = index;
  }
  for (const { site } of unnamed)
    throw new Error(`${checker.reporter.where(site)}: put \`inclusions\` in a \`let\`, so that packs can add to it`);

  const compared = new Set(
    [...checker.types.keys()].flatMap((term) => ('by' in term && term.by ? typesIn(term.by) : [])),
  );
  const listedBy = listFinder(program);
  for (const resource of program.resources) {
    result.compared[resource.name] = comparedIn(resource, compared);
    const rendering = new Set<Rule>([...resource.deploys, ...resource.images, ...resource.supplies]);
    for (const rule of ruleListsOf(resource).flat()) {
      for (const mixin of [...listedBy(rule)].map((name) => result.mixins[name]!)) {
        mixin.readers.push({ resource: resource.name, ruleset: rule.ruleset, ordinal: rule.ordinal });
        mixin.isRendered ||= rendering.has(rule);
      }
    }
  }
  return result;
}

const mixinOf = (term: Term) => (term.op === 'call' ? term.mixin : undefined);

/** Every term in any part of a program, without opening definitions. */
function termsBelow(part: unknown, found: Term[] = []): Term[] {
  if (typeof part !== 'object' || part === null) return found;
  const term = part as Term;
  if (term.op === 'value') return found;
  if (term.op) found.push(term);
  for (const inner of Object.values(part)) termsBelow(inner, found);
  return found;
}

/** Gives a function that finds the mixins whose inclusions a part of the program reads. */
function listFinder({ definitions }: Program): (part: unknown) => Set<string> {
  const byDefinition: Set<string>[] = [];
  const listedBy = (part: unknown): Set<string> =>
    new Set(
      termsBelow(part).flatMap((term) =>
        term.op === 'definition'
          ? [...(byDefinition[term.index] ??= listedBy(definitions[term.index]))]
          : (mixinOf(term) ?? []),
      ),
    );
  return listedBy;
}

const typesIn = (type: Type): Type[] =>
  'of' in type
    ? typesIn(type.of)
    : type.kind === 'object'
      ? [type, ...type.fields.flatMap((field) => typesIn(field.type))]
      : [];

const comparedIn = ({ schema }: Resource, compared: Set<Type>): Pattern[] =>
  [[[], { type: schema }] as const, ...fieldsOf(schema)].flatMap(([pattern, { type }]) =>
    compared.has(typesIn(type)[0]!) ? [pattern] : [],
  );
