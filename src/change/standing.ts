/** Faults that the baseline already has do not block a change, and a repair of them is never blocked. */
import type { Check, Policy, Resource } from '../language/program.js';
import { equal } from '../values/edits.js';
import { overlap, parsePath } from '../values/json.js';
import { type Judgement, type PartFinding, withFindings } from './judge.js';

export const rulesNamed = ({ checks, policies }: Resource, { rule }: PartFinding): (Check | Policy)[] =>
  [...checks, ...policies].filter(({ id }) => id === rule);

/** Whether the config is invalid, also where that blocks nothing because the baseline is invalid too. */
export function isFault(resource: Resource, finding: PartFinding): boolean {
  if (!finding.standing) return finding.severity === 'error';
  const [rule] = rulesNamed(resource, finding);
  return rule ? rule.kind === 'require' : /^schema\.(type|required|spelling|uniqueKey)$/.test(finding.rule);
}

export const faultsIn = ({ target, decision }: Judgement): PartFinding[] =>
  decision.findings.filter((each) => isFault(target.resource, each));

/** Under `--strict`, a warning fails the check unless it is standing or was waived. */
export const failsStrictly = ({ severity, standing, waived }: PartFinding): boolean =>
  severity !== 'note' && !standing && !waived;

/** `asItWas` is the baseline, judged as a change that changes nothing. `errors` says whether they can stand too. */
export function withStanding(judgement: Judgement, asItWas: Judgement, { errors = true } = {}): Judgement {
  const findings = judgement.decision.findings.map((finding): PartFinding => {
    const { severity, change, rule, message, value } = finding;
    if (severity === 'note' || change || (severity === 'error' && !errors)) return finding;
    const isOld = asItWas.decision.findings.some(
      (old) => old.rule === rule && old.message === message && equal(old.value, value),
    );
    return isOld ? { ...finding, severity: 'warning', standing: true } : finding;
  });
  return withFindings(judgement, findings);
}

/** A change may replace a value that the rules call invalid, even a frozen one, if the new value is valid. */
export function withRepairs(judgement: Judgement, asItWas: Judgement): Judgement {
  const { resource } = judgement.target;
  const isInvalidAt = ({ decision }: Judgement, path: string) =>
    decision.findings.some(
      (each) => !each.change && isFault(resource, each) && overlap(parsePath(each.path), parsePath(path)),
    );
  const findings = judgement.decision.findings.map((finding): PartFinding => {
    const { severity, change, path } = finding;
    const isRepair = change && severity === 'error' && isInvalidAt(asItWas, path) && !isInvalidAt(judgement, path);
    if (!isRepair) return finding;
    const message = 'this replaces an invalid value, so it is allowed on a running cluster';
    return { ...finding, severity: 'note', message, reason: undefined, help: undefined };
  });
  return withFindings(judgement, findings);
}
