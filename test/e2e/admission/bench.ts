/** Sends configs to a real API server as dry runs, and sets what the policy says beside what the engine says. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { json } from 'node:stream/consumers';
import { compileResource } from '../../../src/admission/validations.js';
import type { Situation } from '../../../src/admission/objections.js';
import { policiesOf } from '../../../src/admission/policy.js';
import { copyInto } from '../../../src/engine/outputs.js';
import { evaluate, type Rules } from '../../../src/index.js';
import { setPath } from '../../../src/values/json.js';
import type { ControlPlane } from '../../../tools/control-plane/index.js';
import { eventually } from '../../support/eventually.js';
import { mergePolicies } from './merge.js';

const LABEL = 'test.netrule.io/situation';

export interface Trial {
  name: string;
  config: { apiVersion: string; kind: string; spec?: object };
  /** For a resource that is copied into another, this is the other's. */
  situation: Situation;
}

let policies = 0;

export class Bench {
  private readonly labels = new Map<string, string>();
  private readonly omitted = new Map<string, string[]>();

  constructor(
    private readonly plane: ControlPlane,
    private readonly rules: Rules,
  ) {}

  private keyOf = ({ config, situation }: Trial) => JSON.stringify([config.apiVersion, config.kind, situation]);

  /** Puts a policy for each new situation in force. A label on the object says which it is judged in. */
  private async publish(trials: Trial[]) {
    const { rules, labels, plane } = this;
    const unpublished = new Map(trials.map((trial) => [this.keyOf(trial), trial]));
    for (const key of labels.keys()) unpublished.delete(key);
    for (const resource of rules.program.resources) {
      const own = [...unpublished].filter(([, { config }]) => rules.resourceOf(config) === resource);
      if (own.length === 0) continue;
      const name = `trial-${policies++}`;
      const members = own.map(([key, { situation }], at) => {
        labels.set(key, `${name}-${at}`);
        const situationOf = ({ record }) => (record ? situation : { facts: situation.facts });
        const compiled = compileResource(rules, resource, situationOf);
        this.omitted.set(
          key,
          compiled.omissions.map(({ rule }) => rule),
        );
        return { label: `${name}-${at}`, ...compiled };
      });
      const merged = mergePolicies(members, `object.metadata.labels["${LABEL}"]`);
      const [{ policy, binding }] = policiesOf(resource, merged, { mode: 'warn', name });
      const selected = { key: LABEL, operator: 'In', values: members.map(({ label }) => label) };
      const spec = {
        ...binding.spec,
        policyName: name,
        matchResources: { objectSelector: { matchExpressions: [selected] } },
      };
      await plane.admin.with({ timeoutMs: 120_000 }).create({ ...policy, metadata: { name } });
      await plane.admin.create({ ...binding, metadata: { name }, spec });
      // Every policy objects to an object of the wrong name.
      const [, first] = own[0]!;
      const empty = { ...first, config: { ...first.config, spec: {} } };
      await eventually(async () => (await this.send(empty, 'other')).objections.length > 0, { timeoutMs: 120_000 });
    }
  }

  /** Goes past the project's client, which does not hand on warnings. */
  private async send(trial: Trial, name = 'cluster') {
    const { url, tls, kubeconfig } = this.plane;
    const [{ user }] = JSON.parse(readFileSync(kubeconfig, 'utf8')).users;
    const { config } = trial;
    const path = `/apis/${config.apiVersion}/${this.rules.resourceOf(config)!.plural}?dryRun=All&fieldValidation=Ignore`;
    const headers = { authorization: `Bearer ${user.token}`, 'content-type': 'application/json' };
    const sent = request(url + path, { method: 'POST', ca: readFileSync(tls.certFile), headers });
    sent.end(
      JSON.stringify({ ...config, metadata: { name, labels: { [LABEL]: this.labels.get(this.keyOf(trial)) } } }),
    );
    const [response] = await once(sent, 'response');
    const body = await json(response);
    if (![201, 400, 422].includes(response.statusCode)) throw new Error(JSON.stringify(body));
    const objections: string[] = (response.headersDistinct.warning ?? [])
      .map((header) => Buffer.from(header, 'latin1').toString().slice('299 - "'.length, -1).replace(/\\(.)/g, '$1'))
      .flatMap((warning) => /with binding '[^']+': (.*)/s.exec(warning)?.[1] ?? []);
    return { stored: response.statusCode === 201 ? body : undefined, objections };
  }

  /** What the operator would make of the object: `copy` is followed, in either direction. */
  private judge(config, { overwritten = [], ...situation }: Situation) {
    const { rules } = this;
    const failed = new Set<string>();
    const observe = ({ id, kind }, { status }) => status === 'failed' && kind !== 'warn' && failed.add(id);
    const resource = rules.resourceOf(config)!;
    const spec = structuredClone(config.spec ?? {});
    for (const { path, value } of overwritten) setPath(spec, path, value);
    const input = resource.record ? situation : { facts: situation.facts };
    const decision = evaluate(rules, { ...input, config: { ...config, spec } }, observe);
    const findings = [...decision.findings];
    const target = resource.copies[0] && rules.resource(resource.copies[0].resource)!;
    if (target && situation.applied) {
      const copied = copyInto(rules, decision, target.name, situation.applied as never).spec;
      const merged = { apiVersion: `${target.group}/${target.versions[0]}`, kind: target.kind, spec: copied };
      findings.push(...evaluate(rules, { ...situation, config: merged }, observe).findings);
    }
    return { errors: findings.filter(({ severity }) => severity === 'error'), failed };
  }

  async run(trials: Trial[]) {
    await this.publish(trials);
    const results = [];
    for (const trial of trials) {
      // The engine gets the object as the server would store it: pruned, and with the CRD's defaults.
      const { stored, objections } = await this.send(trial);
      const verdict = this.judge(stored ?? trial.config, trial.situation);
      const omitted = this.omitted.get(this.keyOf(trial))!;
      results.push({ ...trial, ...verdict, omitted, objections: stored ? objections : [], byCrd: !stored });
    }
    return results;
  }
}

type Results = Awaited<ReturnType<Bench['run']>>;

/** The server cuts warnings short when there are many. */
const sayAlike = (a: string, b: string) => a.slice(0, Math.min(b.length, 140)) === b.slice(0, 140);

/** Objections that the engine does not share: by the same rule, and in the same words where the policy has them all. */
export function falseObjections(results: Results) {
  return results.flatMap(({ name, config, situation, objections, errors, failed }) => {
    const said = errors.map(({ rule, message }) => `${rule}: ${message}`);
    const isShared = (objection: string) => {
      const [rule] = objection.split(':');
      const own = said.filter((each) => each.startsWith(`${rule}: `));
      if (rule.startsWith('schema')) return errors.some((error) => error.rule.startsWith(rule));
      // The engine does not report a change to a value that it has refused already.
      if (own.length === 0) return errors.length > 0 && failed.has(rule);
      return objection.includes('…') || own.some((each) => sayAlike(objection, each));
    };
    const input = JSON.stringify({ spec: config.spec, ...situation });
    return objections.filter((each) => !isShared(each)).map((objection) => ({ name, objection, engine: said, input }));
  });
}

/** The input that the manual says gets no answer, as the random configs spell it. */
const UNANSWERED = /::ffff:|9999999h|1\.00001s|é/;

/** Refusals that the policy neither caught nor said that it leaves out. CEL that fails at run time shows only here. */
export function unexplainedMisses(results: Results) {
  return results
    .filter(
      ({ objections, byCrd, config }) => objections.length === 0 && !byCrd && !UNANSWERED.test(JSON.stringify(config)),
    )
    .flatMap(({ errors, omitted, config }) =>
      errors
        .filter(({ rule }) => rule === 'schema.type' || !omitted.includes(rule))
        .map(({ rule, message }) => ({ rule, message, spec: JSON.stringify(config.spec) })),
    );
}

/** What the CRD refuses never reaches the policy, and does not count for it. */
export function score(results: Results) {
  const refused = results.filter(({ errors }) => errors.length > 0);
  const unsafe = refused.filter(({ errors }) => errors.some(({ change }) => change));
  const caught = (some: Results) => some.filter(({ objections }) => objections.length > 0).length;
  const missed = refused.filter(({ objections, byCrd }) => objections.length === 0 && !byCrd);
  const summary =
    `${results.length} sent, ${refused.length} refused by the engine: the policy caught ${caught(refused)}, the CRD ` +
    `${refused.filter(({ byCrd }) => byCrd).length}; of ${unsafe.length} unsafe changes the policy caught ${caught(unsafe)}; ` +
    `missed: ${[...new Set(missed.map(({ errors }) => errors[0].rule))].join(', ') || 'none'}`;
  return { refused: caught(refused) / refused.length, unsafe: caught(unsafe) / unsafe.length, summary };
}
