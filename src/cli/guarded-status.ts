/** The part of `netrule status` about objects that others deploy. */
import type { Judgement } from '../change/judge.js';
import { isFault } from '../change/standing.js';
import { findUndo } from '../change/undo.js';
import type { Rules } from '../engine/rules.js';
import { baselineName } from '../operator/cluster/baselines.js';
import { waiverAdvice } from '../report/explanation.js';
import type { Paint } from '../report/snippet.js';
import { describeCause, describeObject, MOST_LISTED } from '../report/summary.js';
import { plural, printable } from '../values/display.js';

export interface GuardedFinding {
  object: string;
  severity: 'error' | 'warning';
  rule: string;
  message: string;
  help?: string;
  /** The baseline has it too, so no recent change is to blame. */
  standing?: boolean;
  causes?: string[];
  /** On an object's last finding: the commands that take the change back, and how to keep it instead. */
  undo?: string[];
  keep?: string;
}

/** Errors come first. An invalid config is an error here, even if it is not new. */
export function guardedFindings(rules: Rules, judgements: Judgement[]): GuardedFinding[] {
  const hasFault = ({ target, decision }: Judgement) =>
    decision.findings.some((each) => isFault(target.resource, each));
  return [...judgements.filter(hasFault), ...judgements.filter((each) => !hasFault(each))].flatMap((judgement) => {
    const { target, object, decision } = judgement;
    const findings = decision.findings
      .filter(({ severity }) => severity !== 'note')
      .map((finding): GuardedFinding => {
        const { rule, message, help, standing, causes } = finding;
        const severity = isFault(target.resource, finding) ? 'error' : 'warning';
        return {
          object: describeObject(object!),
          severity,
          rule,
          message,
          help,
          standing,
          causes: causes?.map(describeCause),
        };
      });
    if (decision.verdict === 'accepted') return findings;
    const keep = judgement.removed
      ? `To leave it removed, delete netrule's ConfigMap ${baselineName(target.resource)}.`
      : waiverAdvice([judgement]);
    const undo = findUndo(rules, judgement)?.commands.map(({ command }) => command);
    return findings.with(-1, { ...findings.at(-1)!, undo, keep });
  });
}

export function drawGuarded(findings: GuardedFinding[], objects: number, paint: Paint): string[] {
  const lines = findings
    .slice(0, MOST_LISTED)
    .flatMap(({ object, severity, rule, message, help, standing, causes = [], undo = [], keep }) => [
      `  ${object}: ${severity}[${rule}]: ${standing ? '(standing) ' : ''}${message}`,
      ...causes.map((cause) => `    cause: ${cause}`),
      ...(help ? [`    help: ${help}`] : []),
      ...undo.map((command) => `    undo: ${command}`),
      ...(keep ? [`    ${keep}`] : []),
    ]);
  const rest = findings.length - MOST_LISTED;
  return [
    `${paint('strong', 'guarded objects')}  ${objects} judged, ${plural(findings.length, 'finding')}`,
    ...lines.map(printable),
    ...(rest > 0 ? [`  and ${rest} more; --format json lists them all`] : []),
  ];
}
