/** The first two phases: reads a spec by its schema, and fills it. */
import { isForeign, type Resource } from '../language/program.js';
import { patternOf, STATUS, typeAt } from '../language/types.js';
import { clone, getKey, isObject, startsWith, type JsonObject, type Path } from '../values/json.js';
import type { Finding, Input } from './decision.js';
import { FILLING } from './fill.js';
import { newFrame, newWorld, type World } from './frame.js';
import { Pass, type Circumstances } from './pass.js';
import type { Phases } from './phases.js';
import { newReading, type Problem } from './reading.js';
import type { Rules } from './rules.js';
import { runPhase } from './walk.js';

interface Options extends Circumstances, Pick<Input, 'stale' | 'partial'>, Pick<World, 'metadata' | 'neighbours'> {
  applied: boolean;
  /** The spec is a record that is taken as it is, so its views are not judged. */
  restoring?: boolean;
}

export function express(rules: Rules, phases: Phases, spec: unknown, facts: JsonObject, options: Options): Pass {
  const { resource } = phases;
  const { applied, record, stale, partial, metadata, neighbours } = options;
  const reading = newReading();
  const given = (phases.read(spec, reading) ?? {}) as JsonObject;
  const world = newWorld(clone(given), {
    applied,
    given: newWorld(given, { applied }),
    previous: record?.frame.now,
    resource: resource.name,
    metadata,
    neighbours,
  });
  const frame = newFrame(world, facts, stale);
  const pass = new Pass(rules, resource, frame, options);
  for (const problem of reading.problems) {
    if (problem.kind === 'required' && isAlwaysFilled(resource, problem.path)) continue;
    if (problem.invalidates)
      pass.markInvalid(applied ? widenedToList(resource, problem.invalidates) : problem.invalidates);
    const expected = partial && problem.kind === 'required' && problem.path.every((key) => typeof key === 'string');
    const isOwners = problem.path[0] === STATUS || (problem.isTemplate && resource.placeholders);
    if (expected || isOwners || (problem.inView && options.restoring)) continue;
    const finding = describe(problem, pass);
    // What others deploy, or what lies inside a string, may have been running with this fault all along.
    const isOld =
      (resource.guarded || problem.inView) && record?.findings.some((each) => isRepeat(each, finding, problem));
    pass.findings.push(isOld ? { ...finding, severity: 'warning', standing: true } : finding);
  }
  runPhase(pass, phases.fills, FILLING);
  return pass;
}

/** The item that holds a view may have moved in its list. */
const isRepeat = (old: Finding, { message, path }: Finding, { inView }: Problem) =>
  old.message === message && (inView || old.path === path);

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
  const owner = rules.program.resources.find(
    (other) => other !== resource && !isForeign(other) && typeAt(other.schema, path.map(String)),
  );
  if (!owner) return { ...finding, help: 'remove it, or load the rules that declare it' };
  const name = ({ kind, group }: Resource) => (group ? `${kind}.${group}` : kind);
  return {
    ...finding,
    message: `${path.at(-1)} is a field of ${name(owner)}, and has no effect on ${name(resource)}`,
    help: `move it to ${name(owner)}`,
  };
}

/** What rules can read of a document's metadata. */
export type Metadata = { name: string; namespace?: string; labels: JsonObject; annotations: JsonObject };

export function metadataOf(document: unknown, { namespaced, readOnly, annotations = [] }: Resource): Metadata {
  const written = (key: string) => getKey(getKey(document, 'metadata'), key);
  const text = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined);
  const texts = (map: unknown, keys?: string[]) =>
    Object.fromEntries(
      Object.entries(isObject(map) ? map : {}).filter(
        ([key, value]) => typeof value === 'string' && keys?.includes(key) !== false,
      ),
    );
  return {
    name: text(written('name')) ?? '',
    namespace: namespaced ? text(written('namespace')) : undefined,
    labels: texts(written('labels')),
    annotations: texts(written('annotations'), readOnly ? annotations : undefined),
  };
}
