/** Judges one object: its sources first, and then the object that they copy into. */
import type { Decision, Finding, Input, Observer } from '../engine/decision.js';
import { evaluate, restore } from '../engine/evaluate.js';
import { copyInto, supplied } from '../engine/outputs.js';
import { formatIn } from '../engine/prepared.js';
import type { Rules } from '../engine/rules.js';
import type { Copy, Resource } from '../language/program.js';
import {
  getPath,
  isObject,
  overlap,
  parsePath,
  startsWith,
  type Json,
  type JsonObject,
  type Path,
} from '../values/json.js';
import { type AppliedRecord, type Config } from '../input/configs.js';
import { specPathOf } from '../engine/resources.js';
import { equal } from '../values/edits.js';
import { isVisible, visibleAt } from './free-text.js';
import type { Change } from './guarded.js';
import type { KnownObject } from './identity.js';
import type { Step } from './staging.js';
import { addedWaivers, waiversOf, withIdleWaivers } from './waivers.js';
import { documentOf } from './written.js';

/** One object, as it would stand in the cluster. */
export interface Part {
  resource: Resource;
  metadata: JsonObject;
  spec: Json;
  /** The files' documents that it was made from, each laid over the one before. */
  layers: Config[];
  /** The spec of the cluster's own object, where one was read. */
  live?: Json;
  /** Of a source: the spec that it had before this change, where that is known. */
  earlier?: Json;
}

export interface Applied extends Omit<AppliedRecord, 'resource'> {
  /** Where it is an earlier version of the config: the spec that a fragment is laid over. */
  written?: JsonObject;
  /** Of a guarded object: the whole of its baseline. */
  object?: KnownObject;
}

/** One config to be judged. */
export interface Case {
  target: Part;
  /** The objects that copy into it. A later one wins. */
  sources: Part[];
  /** Of a guarded object, or one that is removed: the whole of it. */
  object?: KnownObject;
  removed?: boolean;
  /** The user has asked for patches and the expressed config whole, with their free text. */
  showSecrets?: boolean;
  applied?: Applied;
  /** What is known of the cluster. A source's `supply` overrides it. */
  facts: JsonObject;
  /** The facts that the user gave, which override all others. */
  given: JsonObject;
  /** The facts that were measured before this change was made. */
  stale?: readonly string[];
  /** The rules that the user waived, beside those that the objects' annotations add. */
  waive?: readonly string[];
  neighbours?: Input['neighbours'];
}

export interface PartFinding extends Finding {
  /** The resource that `path` is in. */
  resource: string;
  /** The changes to other objects that brought it about. */
  causes?: Change[];
}

export type PartDecision = Omit<Decision, 'findings'> & { findings: PartFinding[] };

export interface Judgement extends Case {
  /** The overlay, folder or file that stands for its cluster, where the input can hold several. */
  cluster?: string;
  /** The target's decision, with the findings of its sources too. */
  decision: PartDecision;
  /** The decision of each part by itself. */
  decisions: ReadonlyMap<Part, PartDecision>;
  /** The target's spec, with its sources copied in. */
  merged: Json;
  copies: { copy: Copy; source: Part }[];
  /** The facts that the target was judged with. */
  known: JsonObject;
  /** The steps in which the operator carries the change out, if it is staged. */
  steps?: Step[];
  /** What the operator waits for before it applies the change. */
  gate?: string;
}

export const isFragment = ({ fragmentWithout }: Resource, spec: Json | undefined): boolean =>
  fragmentWithout !== undefined &&
  isObject(spec ?? {}) &&
  fragmentWithout.every((key) => getPath(spec, [key]) === undefined);

export const errorsOf = <F extends Finding>({ findings }: { findings: F[] }): F[] =>
  findings.filter(({ severity }) => severity === 'error');

const decided = (decision: Decision, findings: PartFinding[]): PartDecision => ({
  ...decision,
  verdict: errorsOf({ findings }).length > 0 ? 'rejected' : 'accepted',
  findings,
});

export const withFindings = (judgement: Judgement, findings: PartFinding[]): Judgement => ({
  ...judgement,
  decision: decided(judgement.decision, findings),
});

export function outcomeOf({ decision, steps, gate }: Judgement): 'accepted' | 'staged' | 'held' | 'refused' {
  if (decision.verdict === 'rejected') return 'refused';
  return steps ? 'staged' : gate === undefined ? 'accepted' : 'held';
}

export function judge(rules: Rules, subject: Case, observe?: (resource: Resource) => Observer): Judgement {
  const { target, sources, applied, given, stale, neighbours, removed } = subject;
  const decisions = new Map<Part, PartDecision>();
  const asked = { metadata: waiversOf([target, ...sources]), earlier: applied?.metadata };
  const waive = [...(subject.waive ?? []), ...addedWaivers(asked.metadata, asked.earlier)];
  const decide = (part: Part, spec: Json, more: Omit<Input, 'config'>) => {
    const { resource, metadata, live, earlier } = part;
    // In a cluster there is nothing more that could complete it.
    const partial = live === undefined && isFragment(resource, spec);
    const input = {
      config: withStatus(documentOf(resource, spec, metadata), subject.object),
      resource,
      partial,
      ...more,
    };
    const decision = evaluate(rules, input, observe?.(resource));
    // A source's earlier version is not a record. It is used only to judge changes, and excuses no fault.
    const compared = earlier !== undefined && !applied?.forced && resource.policies.length > 0;
    const changes = compared ? evaluate(rules, { ...input, applied: earlier, written: true, waive }).findings : [];
    const findings = [...decision.findings, ...changes.filter(({ change }) => change)].map((finding) =>
      own(resource, finding, input.config),
    );
    return decisions.set(part, decided(decision, findings)).get(part)!;
  };

  let known = { ...subject.facts, ...given };
  let merged = target.spec;
  const copies: Judgement['copies'] = [];
  for (const source of sources) {
    const decision = decide(source, source.spec, { facts: known });
    known = { ...known, ...supplied(rules, decision, { evenIfRejected: true }), ...given };
    // A file's valid fields are copied even so, to find its other mistakes. A cluster copies nothing of an invalid object.
    const isIgnored = decision.verdict === 'rejected' && source.live !== undefined && equal(source.spec, source.live);
    if (isIgnored || !isObject(merged)) continue;
    const copied = copyInto(rules, decision, target.resource.name, merged);
    merged = copied.spec;
    copies.unshift(...copied.copies.map((copy) => ({ copy, source })));
  }
  // What a source leaves out is noted once, on the merged config.
  const ofSources = [...decisions.values()]
    .flatMap(({ findings }) => findings)
    .filter(({ rule }) => rule !== 'schema.fragment');

  const { resource } = target;
  const decision = decide(target, merged, {
    facts: known,
    stale,
    neighbours,
    removed,
    ...(resource.guarded
      ? { stored: applied && withStatus(documentOf(resource, applied.spec, applied.metadata), applied.object) }
      : { applied: applied?.spec, written: applied?.written !== undefined }),
    force: applied?.forced,
    waive,
  });
  decision.findings = withIdleWaivers(
    rules,
    [target, ...sources].map((part) => part.resource),
    asked,
    decision.findings,
  );
  const findings = [...ofSources, ...decision.findings.filter((finding) => !isEcho(finding, subject, ofSources))];
  return {
    ...subject,
    decision: decided(decision, findings),
    decisions,
    merged,
    copies,
    known,
    steps: undefined,
    gate: undefined,
  };
}

const withStatus = (document: Json, object?: KnownObject): Json =>
  object?.value.status === undefined ? document : { ...(document as JsonObject), status: object.value.status };

/** The target's own decision. A cluster goes by it: an invalid source holds up only its own fields. */
export const targetDecision = ({ decisions, target }: Judgement): PartDecision => decisions.get(target)!;

/** The facts that a target gives to other resources, from the config that it runs or is about to. */
export function factsFrom(rules: Rules, judgement: Judgement): JsonObject {
  const decision = targetDecision(judgement);
  const running = decision.verdict === 'accepted' ? decision : restored(rules, judgement);
  return running ? supplied(rules, running, { evenIfRejected: true }) : {};
}

/** Marks a finding with its resource, and takes free text out of it, and a value that may be a secret in the wrong place. */
function own(resource: Resource, finding: Finding, config: Json): PartFinding {
  const path = parsePath(finding.path);
  const hides = finding.rule === 'schema.type' && !isVisible(resource, path, getPath(config, path));
  const message = hides ? finding.message.replace(/, not .*/s, '') : finding.message;
  const field = 'value' in finding && belowSpec(resource, finding);
  const values = field && {
    value: visibleAt(resource, field, finding.value),
    previous: visibleAt(resource, field, finding.previous),
  };
  return { ...finding, ...values, message, resource: resource.name };
}

/** A finding's path, below what rules call `spec`. Undefined where it lies outside. */
export function belowSpec(resource: Resource, { path }: Pick<Finding, 'path'>): Path | undefined {
  const [keys, prefix] = [parsePath(path), specPathOf(resource)];
  return startsWith(keys, prefix) ? keys.slice(prefix.length) : undefined;
}

/** Whether the target only repeats what was said of a source, so that one mistake would give two findings. */
function isEcho(finding: PartFinding, { target, sources }: Case, earlier: PartFinding[]): boolean {
  const path = belowSpec(target.resource, finding);
  if (!path?.length) return false;
  return sources.some(({ resource }) => {
    const said = earlier.filter((each) => each.resource === resource.name);
    const errors = errorsOf({ findings: said });
    const copy = resource.copies.find(({ to }) => overlap(to, path));
    if (!copy) return false;
    if (finding.change) return errors.some((each) => overlap(belowSpec(resource, each) ?? [], copy.from));
    return errors.length > 0 || said.some(({ message }) => message === finding.message);
  });
}

/** The object in which a field of the merged config is really set, and the field's path in its spec. */
export function ownerOf({ target, copies }: Judgement, path: Path): { part: Part; path: Path } {
  const found = copies.find(({ copy }) => startsWith(path, copy.to));
  return found
    ? { part: found.source, path: [...found.copy.from, ...path.slice(found.copy.to.length)] }
    : { part: target, path };
}

/** The applied config, filled by today's rules. */
export const restored = (rules: Rules, { target, applied, known, given }: Judgement): Decision | undefined =>
  applied &&
  restore(
    rules,
    target.resource,
    applied.spec,
    { ...(applied.facts ?? known), ...given },
    applied.written !== undefined,
  );

export const fieldName = ({ target }: Judgement, field: Path): string => formatIn(target.resource, field);
