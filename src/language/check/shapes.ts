/** Which clauses each statement takes, and where it may stand. */
import type { ClauseWord, Statement } from '../../../grammar/tree.js';
import type { Checker } from './checker.js';
import { clauseOf, siteIn, type Located } from './blocks.js';

const WORDED: ClauseWord[] = ['when', 'message', 'help', 'because'];

/** The clauses that each statement may have. Any other takes only `when`. */
const ALLOWED_CLAUSES: Partial<Record<Statement['kind'], ClauseWord[]>> = {
  ...{ resource: [], field: [], fact: [], let: [], def: [], mutable: [], route: [] },
  require: [...WORDED, 'on'],
  warn: [...WORDED, 'on'],
  claim: ['when', 'on'],
  guard: WORDED,
  disruptive: WORDED,
  forbid: ['because'],
  waive: ['because'],
  override: ['when', 'because'],
  patch: ['when', 'because'],
  freeze: ['when', 'because', 'help'],
};
const NEEDS: Partial<Record<Statement['kind'], ClauseWord>> = {
  require: 'message',
  warn: 'message',
  guard: 'message',
  freeze: 'because',
  disruptive: 'because',
  forbid: 'because',
  waive: 'because',
  override: 'because',
  patch: 'because',
};
const NOT_IN_EACH = [
  'resource',
  'fact',
  'def',
  'image',
  'supply',
  'deploy',
  'copy',
  'route',
  'forbid',
  'waive',
  'patch',
];
/** netrule writes nothing for a guarded object, and an omitted field there keeps no earlier value. */
const NOT_IN_GUARDED = ['carry', 'image', 'supply', 'deploy', 'patch', 'copy', 'route'];
const NOT_IN_READ_ONLY = [...NOT_IN_GUARDED, 'require', 'warn', 'freeze', 'guard', 'disruptive', 'mutable'];

/** Whether the statement is well formed, and of a kind that may stand where it does. */
export function checkShape({ statement, block }: Located, { reporter, resources }: Checker): boolean {
  const { kind, clauses, start } = statement;
  const before = reporter.errors;
  const allowed = ALLOWED_CLAUSES[kind] ?? ['when'];
  const head = siteIn(block, { start, end: start + kind.length });
  for (const [at, clause] of clauses.entries()) {
    const site = siteIn(block, { start: clause.start, end: clause.start + clause.word.length });
    const takes = allowed.length > 0 ? `it takes: ${allowed.join(', ')}` : 'remove it';
    if (!allowed.includes(clause.word))
      reporter.report('misplaced', site, `\`${kind}\` takes no \`${clause.word}\``, takes);
    else if (clauses.findIndex(({ word }) => word === clause.word) < at)
      reporter.report(
        'duplicate',
        site,
        `\`${clause.word}\` is given twice`,
        clause.word === 'when' ? 'join the conditions with `and`' : 'keep one',
      );
  }
  if (block.depth > 0 && NOT_IN_EACH.includes(kind))
    reporter.report('misplaced', head, `\`${kind}\` cannot stand in an \`each\``, 'move it out');
  if (resources.get(block.resource ?? '')?.guarded && NOT_IN_GUARDED.includes(kind)) {
    const advice =
      kind === 'carry' ? 'write `default`, with the value that its owner takes' : 'netrule only judges it; remove this';
    reporter.report('misplaced', head, `a guarded resource has no \`${kind}\``, advice);
  }
  if (resources.get(block.resource ?? '')?.readOnly && NOT_IN_READ_ONLY.includes(kind)) {
    const advice = 'its objects get no verdict; put the rule on a guarded resource that reads them';
    reporter.report('misplaced', head, `a resource that is only read has no \`${kind}\``, advice);
  }
  if (reporter.errors > before) return false;
  // The rest is still checked, as it must be while the statement is being typed.
  const needed = NEEDS[kind];
  if (needed && !clauseOf(statement, needed)) {
    const advice =
      needed === 'message' && clauseOf(statement, 'because')
        ? 'write `message` in place of `because`, or add one before it'
        : `add \`${needed} "…"\`: it is what the administrator will read`;
    reporter.report('missing-clause', head, `this \`${kind}\` has no \`${needed}\``, advice);
  }
  return true;
}
