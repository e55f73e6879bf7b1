/**
 * Each rule file is a module. The build checks the built-in ones, and stores their program with this interface.
 * More files are then checked against the interface: a built-in file is read only if they use one of its names.
 */
import type { Outline } from './check/outline.js';
import { ruleListsOf, type Program, type Term } from './program.js';
import { fieldsOf } from './types.js';

export interface Interface {
  /** Each `let` and `def` that other rulesets can name. */
  names: Record<string, { ruleset: string; isFunction: boolean }>;
  /** With the rulesets that include each. */
  mixins: Record<string, { source: number; includers: string[] }>;
  /** For each list that a later module can add to, the rulesets that must then be checked again. */
  readers: Record<string, string[]>;
}

/** Checking more files adds to the program in place, so each check needs a copy of its own. */
export interface CheckedModules {
  program: Program;
  interface: Interface;
}

/** A later module can add to the inclusions of a mixin, which go by the mixin's name, and to these. */
export const KEYED_LISTS = 'keyed lists';

export function interfaceOf(program: Program, { qualified, mixins }: Outline): Interface {
  return {
    names: Object.fromEntries(
      qualified.keys().map((name) => {
        const { block, kind } = qualified.get(name)!;
        return [name, { ruleset: block.ruleset, isFunction: kind === 'def' }];
      }),
    ),
    mixins: Object.fromEntries(
      mixins.keys().map((name) => {
        const { source, inclusions } = mixins.get(name)!;
        return [name, { source, includers: [...new Set(inclusions.map(({ block }) => block.ruleset))] }];
      }),
    ),
    readers: readersIn(program),
  };
}

function readersIn({ resources, definitions }: Program): Interface['readers'] {
  const byDefinition = new Map<number, Set<string>>();
  const listsIn = (part: unknown, lists = new Set<string>()): Set<string> => {
    if (typeof part !== 'object' || part === null) return lists;
    const term = part as Term;
    if (term.op === 'value') return lists;
    if (term.op === 'call' && term.mixin) lists.add(term.mixin);
    // How two objects are compared depends on which lists in them have a key.
    if ('by' in term && term.by && !fieldsOf(term.by).next().done) lists.add(KEYED_LISTS);
    if (term.op === 'definition') {
      if (!byDefinition.has(term.index)) byDefinition.set(term.index, listsIn(definitions[term.index]));
      for (const list of byDefinition.get(term.index)!) lists.add(list);
    }
    for (const inner of Object.values(part)) listsIn(inner, lists);
    return lists;
  };
  const readers: Interface['readers'] = {};
  for (const rule of resources.flatMap(ruleListsOf).flat())
    for (const list of listsIn(rule)) readers[list] = [...new Set(readers[list]).add(rule.ruleset)];
  return readers;
}
