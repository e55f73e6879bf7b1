/** Which statements the cases have exercised. A mixin's statement is one, however often it is included. */
import type { Outcome } from '../../engine/decision.js';
import { diagnose, type Diagnostic } from '../../language/diagnostics.js';
import type { Program, Rule } from '../../language/program.js';

export type RuleOutcomes = [Rule, Outcome['status']][];

interface Coverage {
  statements: number;
  gaps: Diagnostic[];
}

const WANTED = { held: 'hold', failed: 'fail', filled: 'fill its field' };

/** Only statements in the named files count. */
export function coverageOf(
  { resources, sources }: Program,
  observed: RuleOutcomes,
  files: ReadonlySet<string>,
): Coverage {
  const seen = new Set(observed.map(([{ site }, status]) => `${site.join()} ${status}`));
  const rules = resources
    .flatMap(({ fills, checks, policies }) => [...fills, ...checks, ...policies])
    .filter(({ kind, site }) => kind !== 'mutable' && files.has(sources[site[0]]!.name))
    .sort((a, b) => a.site[0] - b.site[0] || a.site[1] - b.site[1]);
  const statements = new Map(rules.map((rule) => [rule.site.join(), rule]));
  const gaps = [...statements].flatMap(([key, rule]) => {
    const wanted = 'value' in rule ? (['filled'] as const) : (['held', 'failed'] as const);
    const missing = wanted.filter((status) => !seen.has(`${key} ${status}`)).map((status) => WANTED[status]);
    if (missing.length === 0) return [];
    const message = `no case makes \`${rule.id}\` ${missing.join(' or ')}`;
    const advice = 'below' in rule ? 'add one, with `applied`' : 'add one';
    return diagnose(sources, 'uncovered', rule.site, message, advice);
  });
  return { statements: statements.size, gaps };
}
