/** The engine: read, fill, validate, check the change. It is pure, and gives one answer wherever it runs. */
import type { Resource } from '../language/program.js';
import { patternOf, typeAt } from '../language/types.js';
import {
  clone,
  formatPath,
  getKey,
  getPath,
  isObject,
  startsWith,
  type JsonObject,
  type Path,
} from '../values/json.js';
import type { Decision, Finding, Input, Observer, Outcome } from './decision.js';
import { FILLING } from './fill.js';
import { newFrame, newWorld } from './frame.js';
import { CHECKING, COMPARING } from './checks.js';
import { Pass, type Circumstances } from './pass.js';
import type { Phases } from './phases.js';
import { newReading, type Problem } from './reading.js';
import { apiVersionOf, specOf, type Rules } from './rules.js';
import { runPhase } from './walk.js';

export function evaluate(rules: Rules, input: Input, observe?: Observer): Decision {
  const { config, applied, force, partial, stale } = input;
  const resource = rules.resourceOf(config);
  if (!resource) return unrecognized(rules, config);
  const phases = rules.prepare(resource);
  const { facts, findings: ofFacts } = readFacts(rules, resource, input.facts);
  const record =
    applied === undefined || applied === null
      ? undefined
      : express(rules, phases, applied, facts, { applied: true, past: pastOf(input.written) });
  const spec = specOf(resource, config) ?? {};
  const pass = express(rules, phases, spec, facts, { applied: false, record, observe, partial, stale });
  runPhase(pass, phases.checks, CHECKING);
  if (record && !force) runPhase(pass, phases.policies, COMPARING);
  else if (observe) {
    const skipped: Outcome = { status: 'skipped', because: record ? 'forced' : 'new cluster' };
    pass.frame.cursors = [];
    for (const { rule } of phases.policies) observe(rule, skipped, pass.frame);
  }
  const ofFragment = partial ? noteUnchecked(pass) : [];
  return decide(pass, [...checkName(rules, resource, config), ...ofFacts, ...pass.findings, ...ofFragment]);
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
  const pass = express(rules, rules.prepare(resource), applied, facts, { applied: false, past: pastOf(written) });
  return decide(pass, [...findings, ...pass.findings]);
}

const pastOf = (written?: boolean) => (written ? 'written' : 'recorded');

function decide({ frame, resource, origins, needs }: Pass, findings: Finding[]): Decision {
  const verdict = findings.some(({ severity }) => severity === 'error') ? 'rejected' : 'accepted';
  return { verdict, findings, expressed: frame.now.spec, resource: resource.name, origins, needs, facts: frame.facts };
}

interface Options extends Circumstances, Pick<Input, 'stale' | 'partial'> {
  applied: boolean;
}

/** Reads a spec and fills it. */
function express(rules: Rules, phases: Phases, spec: unknown, facts: JsonObject, options: Options): Pass {
  const { resource } = phases;
  const { applied, record, stale, partial } = options;
  const reading = newReading();
  const given = (phases.read(spec, reading) ?? {}) as JsonObject;
  const world = newWorld(clone(given), {
    applied,
    given: newWorld(given, { applied }),
    previous: record?.frame.now,
  });
  const frame = newFrame(world, facts, stale);
  const pass = new Pass(rules, resource, frame, options);
  for (const problem of reading.problems) {
    if (problem.kind === 'required' && isAlwaysFilled(resource, problem.path)) continue;
    if (problem.invalidates)
      pass.markInvalid(applied ? widenedToList(resource, problem.invalidates) : problem.invalidates);
    const expected = partial && problem.kind === 'required' && problem.path.every((key) => typeof key === 'string');
    if (!expected) pass.findings.push(describe(problem, pass));
  }
  runPhase(pass, phases.fills, FILLING);
  return pass;
}

/** An applied item whose key is unreadable might be the match of any item, so none can be taken for new. */
function widenedToList({ schema }: Resource, path: Path): Path {
  const at = path.findLastIndex((key) => typeof key === 'number');
  const list = at < 0 ? undefined : typeAt(schema, patternOf(schema, path.slice(0, at)));
  const hidesKey = list?.kind === 'list' && list.key !== undefined && (path[at + 1] ?? list.key) === list.key;
  return hidesKey ? path.slice(0, at) : path;
}

/** A field can be required in one resource and defaulted in another that shares its declaration. */
const isAlwaysFilled = ({ fills }: Resource, path: Path) =>
  fills.some(
    ({ kind, within, place }) =>
      kind !== 'normalize' &&
      within.length === 0 &&
      place.pattern.length === path.length &&
      startsWith(path, place.pattern),
  );

function describe({ kind, path, message, help, site }: Problem, pass: Pass): Finding {
  const { rules, resource } = pass;
  const severity = kind === 'unknownField' || kind === 'alias' ? 'warning' : 'error';
  const finding: Finding = {
    severity,
    rule: `schema.${kind}`,
    path: pass.format(path),
    message,
    help,
    source: rules.locate(site ?? resource.site),
  };
  if (kind !== 'unknownField') return finding;
  const owner = rules.program.resources.find((other) => other !== resource && typeAt(other.schema, path.map(String)));
  if (!owner) return { ...finding, help: 'remove it, or load the rules that declare it' };
  const name = ({ kind, group }: Resource) => (group ? `${kind}.${group}` : kind);
  return {
    ...finding,
    message: `${path.at(-1)} is a field of ${name(owner)}, and has no effect on ${name(resource)}`,
    help: `move it to ${name(owner)}`,
  };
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
    .filter(({ kind }) => kind === 'type' || kind === 'required')
    .map(({ path, message, help, site }): Finding => ({
      severity: 'error',
      rule: 'schema.fact',
      path: formatPath(['facts', ...path]),
      message: `the fact ${message}`,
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
    .filter(({ recognizedBy }) => !recognizedBy)
    .map((each) => `${each.kind} of ${apiVersionOf(each)}`)
    .join(', ')}`;
  const source = resources[0] ? rules.locate(resources[0].site) : { file: '', line: 0 };
  const findings: Finding[] = [{ severity: 'error', rule: 'schema.kind', path: 'kind', message, help, source }];
  return { verdict: 'rejected', findings, expressed: {}, resource: '', origins: {}, needs: [], facts: {} };
}
