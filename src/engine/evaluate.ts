/** The engine: read, fill, validate, check the change. It is pure, and gives one answer wherever it runs. */
import type { Resource } from '../language/program.js';
import { ITEM, typeAt, type Pattern } from '../language/types.js';
import { formatPath, getKey, getPath, isObject, type Json, type JsonObject } from '../values/json.js';
import { CHECKING, COMPARING, REMOVING } from './checks.js';
import type { Decision, Finding, Input, Observer, Outcome } from './decision.js';
import { express, metadataOf } from './express.js';
import type { Pass } from './pass.js';
import { newReading } from './reading.js';
import { apiVersionOf, fieldsIn, type Rules } from './rules.js';
import { undecidedIn } from './undecided.js';
import { runPhase } from './walk.js';

export function evaluate(rules: Rules, input: Input, observe?: Observer): Decision {
  const { config, stored, neighbours, force, partial, stale, waive } = input;
  const resource = input.resource ?? rules.resourceOf(config);
  if (!resource) return unrecognized(rules, config);
  const phases = rules.prepare(resource);
  const { facts, findings: ofFacts } = readFacts(rules, resource, input.facts);
  const applied = stored === undefined ? input.applied : fieldsIn(resource, stored);
  const [metadata, before] = resource.guarded
    ? [config, stored ?? config].map((each) => metadataOf(each, resource))
    : [];
  const record =
    applied === undefined || applied === null
      ? undefined
      : express(rules, phases, applied, facts, {
          applied: true,
          past: pastOf(input.written || resource.guarded),
          metadata: before,
          neighbours: neighbours?.before,
        });
  const spec = fieldsIn(resource, config);
  const pass = express(rules, phases, spec, facts, {
    applied: false,
    record,
    observe,
    partial,
    stale,
    waive,
    metadata,
    neighbours: neighbours?.now,
  });
  if (input.removed) {
    // What is wrong with the object itself goes away with it.
    pass.findings.length = 0;
    if (!force) runPhase(pass, phases.removals, REMOVING);
    return decide(pass, pass.findings);
  }
  runPhase(pass, phases.checks, CHECKING);
  if (record && !force) runPhase(pass, phases.policies, COMPARING);
  else if (observe) {
    const skipped: Outcome = { status: 'skipped', because: record ? 'forced' : 'new cluster' };
    pass.frame.cursors = [];
    for (const { rule } of phases.policies) observe(rule, skipped, pass.frame);
  }
  const findings = [...checkName(rules, resource, config), ...ofFacts, ...pass.findings];
  if (partial) findings.push(...noteUnchecked(pass));
  else if (resource.guarded && record && !force) findings.push(...undecidedIn(pass, record));
  return decide(pass, findings);
}

/** The decision that an applied record stands for: filled by today's rules, and not judged again. */
export function restore(
  rules: Rules,
  resource: Resource,
  applied: unknown,
  given?: Input['facts'],
  written = false,
): Decision {
  const { facts, findings } = readFacts(rules, resource, given);
  const options = { applied: false, past: pastOf(written), restoring: true } as const;
  const pass = express(rules, rules.prepare(resource), applied, facts, options);
  return decide(pass, [...findings, ...pass.findings]);
}

const pastOf = (written?: boolean) => (written ? 'written' : 'recorded');

function decide({ rules, frame, resource, origins, needs }: Pass, findings: Finding[]): Decision {
  const verdict = findings.some(({ severity }) => severity === 'error') ? 'rejected' : 'accepted';
  const expressed = rules.prepare(resource).views.reduce<Json>(omit, frame.now.spec) as JsonObject;
  return { verdict, findings, expressed, resource: resource.name, origins, needs, facts: frame.facts };
}

/** Copies only what lies on the way, since observers may still hold the original. */
function omit(value: Json, [key, ...below]: Pattern): Json {
  if (Array.isArray(value)) return value.map((item) => omit(item, below));
  if (!isObject(value)) return value;
  const entries = Object.entries(value).filter(([name]) => below.length > 0 || name !== key);
  const isOnTheWay = (name: string) => key === ITEM || key === name;
  return Object.fromEntries(entries.map(([name, child]) => [name, isOnTheWay(name) ? omit(child!, below) : child]));
}

function readFacts(
  rules: Rules,
  resource: Resource,
  given: Input['facts'] = {},
): { facts: JsonObject; findings: Finding[] } {
  const reading = newReading();
  const facts = (rules.readFacts(given, reading) ?? {}) as JsonObject;
  if (reading.problems.length === 0) return { facts, findings: [] };
  const findings = reading.problems
    .filter(({ kind }) => kind !== 'alias' && kind !== 'uniqueKey')
    // A fact may be part of an object, which has more fields than the rules read. A near miss is still reported.
    .filter(({ kind, path }) => kind !== 'unknownField' || path.length === 1)
    .map(({ kind, path, message, help, site }): Finding => ({
      severity: kind === 'type' || kind === 'required' ? 'error' : 'warning',
      rule: 'schema.fact',
      path: formatPath(['facts', ...path]),
      message: kind === 'type' || kind === 'required' ? `the fact ${message}` : message.replace('field', 'fact'),
      help,
      source: rules.locate(site ?? resource.site),
    }));
  return { facts, findings };
}

function checkName(rules: Rules, { singleton, kind, site }: Resource, config: unknown): Finding[] {
  const value = getPath(config, ['metadata', 'name']);
  if (singleton === undefined || value === undefined || value === singleton) return [];
  const message = `only the ${kind} named ${singleton} takes effect, and this one is named ${JSON.stringify(value)}`;
  return [
    {
      severity: 'error',
      rule: 'schema.name',
      path: 'metadata.name',
      message,
      help: `name it ${singleton}`,
      source: rules.locate(site),
      value,
    },
  ];
}

function noteUnchecked(pass: Pass): Finding[] {
  const { unchecked, invalid, rules, resource } = pass;
  if (unchecked.length === 0) return [];
  const missing = invalid.filter((path) => typeAt(resource.schema, path.map(String))).map((path) => pass.format(path));
  const message = `this is a fragment, so ${new Set(unchecked).size} rules were skipped: they read ${missing.slice(0, 3).join(', ')}`;
  return [
    {
      severity: 'note',
      rule: 'schema.fragment',
      path: 'spec',
      message,
      help: 'check it with the rest of the config, or against the applied record',
      source: rules.locate(resource.site),
    },
  ];
}

function unrecognized(rules: Rules, config: unknown): Decision {
  const { resources } = rules.program;
  const [kind, apiVersion] = [getKey(config, 'kind'), getKey(config, 'apiVersion')];
  const message = isObject(config)
    ? `no rules are for kind ${JSON.stringify(kind ?? null)} of ${JSON.stringify(apiVersion ?? null)}`
    : 'the config is not an object';
  const help = `the kinds are: ${resources
    .filter(({ recognizedBy, readOnly, bare }) => !recognizedBy && !readOnly && !bare)
    .map((each) => `${each.kind}${each.guarded && each.singleton ? ` ${each.singleton}` : ''} of ${apiVersionOf(each)}`)
    .join(', ')}`;
  const source = resources[0] ? rules.locate(resources[0].site) : { file: '', line: 0 };
  const findings: Finding[] = [{ severity: 'error', rule: 'schema.kind', path: 'kind', message, help, source }];
  return { verdict: 'rejected', findings, expressed: {}, resource: '', origins: {}, needs: [], facts: {} };
}
