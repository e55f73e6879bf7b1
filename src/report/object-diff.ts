/** What a change does to the rendered objects, which pods it replaces, and which nodes it reboots. */
import { HIDDEN, visibleSpec } from '../change/free-text.js';
import { idOf, unrendered } from '../change/prune.js';
import type { Decision } from '../engine/decision.js';
import type { Rules } from '../engine/rules.js';
import { identify, nodesRebootedBy, WORKLOADS, type Manifest } from '../render/manifest.js';
import { renderDeploys, type Environment } from '../render/render-deploys.js';
import { formatPath, getKey, getPath, isObject, type Json } from '../values/json.js';
import { changesOf, describeChange, type Change, visibleChanges } from './account.js';
import { equal, keysOf } from '../values/edits.js';
import { InputError } from '../input/text.js';
import { objectsOf } from './manifest-yaml.js';
import { errorsOf, type Judgement, restored } from '../change/judge.js';
import type { Paint } from './snippet.js';
import { plural, printable } from '../values/display.js';

export interface Diff {
  config: Change[];
  added: string[];
  changed: { object: string; fields: Change[] }[];
  removed: string[];
  /** No longer rendered, and never deleted. */
  left: string[];
  /** The workloads whose pod template changes. */
  restarts: string[];
  /** The objects whose adding, change or removal reboots nodes, and which nodes. */
  reboots: { object: string; nodes: string }[];
}

const MOST_FIELDS_SHOWN = 12;

const byId = (objects: Manifest[]) => new Map(objects.map((object) => [identify(object), object]));

/** `running` are the rules that the cluster has now, where the change is to the rules too. */
export function diffOf(rules: Rules, judgement: Judgement, environment: Environment, running = rules): Diff {
  const resource = running.resource(judgement.target.resource.name);
  const applied = resource && restored(running, { ...judgement, target: { ...judgement.target, resource } });
  const [fault] = applied ? errorsOf(applied) : [];
  if (fault) throw new InputError(judgement.applied!.file, `the applied config cannot be rendered: ${fault.message}`);
  const before = byId(applied ? renderDeploys(running, applied, environment).map(({ object }) => object) : []);
  const after = byId(objectsOf(rules, judgement, environment));

  const kept = [...after].filter(([id, object]) => before.has(id) && !equal(before.get(id), object));
  const inventory = [...before.values()].map(({ apiVersion, kind, metadata }) => ({ ...metadata, apiVersion, kind }));
  const { deleted, left } = unrendered(inventory, [...after.values()]);
  const template = (object?: Manifest) => getPath(object, ['spec', 'template']);
  return {
    config: changesOf(rules, judgement),
    added: [...after.keys()].filter((id) => !before.has(id)),
    changed: kept.map(([id, object]) => {
      const fields = compareObjects(rules, before.get(id)!, object);
      const hide = ({ path }: Change) => ({ path: path.replace(/ line$/, ''), from: HIDDEN, to: HIDDEN });
      return { object: id, fields: object.kind === 'Secret' ? fields.map(hide) : fields };
    }),
    removed: deleted.map(idOf),
    left: left.map(idOf),
    restarts: kept
      .filter(([id, object]) => WORKLOADS.includes(object.kind) && !equal(template(before.get(id)), template(object)))
      .map(([id]) => id),
    reboots: applied ? rebootsBetween(rules, [applied, judgement.decision], environment) : [],
  };
}

/** An object of a guarded kind, such as an attachment, has the config's free text in it. */
function compareObjects(rules: Rules, from: Manifest, to: Manifest): Change[] {
  const resource = rules.resourceOf(to);
  if (!resource?.guarded) return compare(from, to, '');
  const { root = 'spec' } = resource;
  const [old, now] = [getKey(from, root), getKey(to, root)];
  const own = equal(old, now) ? [] : visibleChanges(visibleSpec(resource, old), visibleSpec(resource, now), [root]);
  const rest = compare({ ...from, [root]: null }, { ...to, [root]: null }, '');
  return [...rest, ...own.map((change) => ({ ...change, path: formatPath(change.path) }))];
}

/** Rules can hold an object back until running workloads have rolled out, so this compares where both configs end. */
function rebootsBetween(rules: Rules, decisions: Decision[], environment: Environment): Diff['reboots'] {
  const [before, after] = decisions.map((decision) => {
    const settled = renderDeploys(
      rules,
      { ...decision, facts: { ...decision.facts, workloads: undefined } },
      environment,
    );
    return byId(settled.map(({ object }) => object).filter(nodesRebootedBy));
  }) as [Map<string, Manifest>, Map<string, Manifest>];
  return [...new Map([...before, ...after])]
    .filter(([id]) => !equal(before.get(id), after.get(id)))
    .map(([id, object]) => ({ object: id, nodes: nodesRebootedBy(object)! }));
}

/** Items that all have names, as containers and variables do, by name. */
function byName(list: Json[]): Map<string, Json> | undefined {
  const named = new Map(list.map((item) => [getKey(item, 'name'), item]));
  const fits = named.size === list.length && [...named.keys()].every((name) => typeof name === 'string');
  return fits ? (named as Map<string, Json>) : undefined;
}

function compare(from: Json | undefined, to: Json | undefined, path: string): Change[] {
  if (equal(from, to)) return [];
  const inner = compareInside(from, to, path);
  // A change of order alone shows in no item.
  return inner?.length ? inner : [{ path, from, to }];
}

function compareInside(from: Json | undefined, to: Json | undefined, path: string): Change[] | undefined {
  if (isObject(from) && isObject(to)) {
    return keysOf(from, to).flatMap((key) => {
      const step = formatPath([key]);
      return compare(
        getKey(from, key),
        getKey(to, key),
        path && !step.startsWith('[') ? `${path}.${step}` : path + step,
      );
    });
  }
  if (typeof from === 'string' && typeof to === 'string' && `${from}${to}`.includes('\n'))
    return compareItems(from.split('\n'), to.split('\n'), `${path} line`);
  if (!Array.isArray(from) || !Array.isArray(to)) return undefined;
  const [before, after] = [byName(from), byName(to)];
  if (!before || !after) return compareItems(from, to, path);
  const names = new Set([...before.keys(), ...after.keys()]);
  return [...names].flatMap((name) => compare(before.get(name), after.get(name), `${path}[${name}]`));
}

function compareItems(from: Json[], to: Json[], path: string): Change[] {
  const missing = (items: Json[], others: Json[]) =>
    items.filter((item) => !others.some((other) => equal(item, other)));
  const [removed, added] = [missing(from, to), missing(to, from)];
  if (removed.length === added.length) return removed.map((item, at) => ({ path, from: item, to: added[at] }));
  return [...removed.map((item) => ({ path, from: item })), ...added.map((item) => ({ path, to: item }))];
}

export function drawDiff({ config, added, changed, removed, left, restarts, reboots }: Diff, paint: Paint): string {
  const indented = (lines: string[], indent: string) => lines.map((line) => `${indent}${printable(line)}`);
  const details = (fields: Change[]) => {
    const more = fields.length - MOST_FIELDS_SHOWN;
    return [...fields.slice(0, MOST_FIELDS_SHOWN).map(describeChange), ...(more > 0 ? [`and ${more} more`] : [])];
  };
  const objects = [
    ...added.map((id) => paint('good', printable(`+ ${id}`))),
    ...changed.flatMap(({ object, fields }) => [
      paint('warning', printable(`~ ${object}`)),
      ...indented(details(fields), '    '),
    ]),
    ...removed.map((id) => paint('error', printable(`- ${id}`))),
    ...left.map((id) => printable(`= ${id} (no longer needed, and left in place)`)),
  ];
  const tally = `${added.length} added, ${changed.length} changed, ${removed.length} removed`;
  const restarting = [
    paint('strong', `${plural(restarts.length, 'workload')} will restart:`),
    ...indented(restarts, '  '),
  ];
  const rebooting = [
    paint('warning', 'nodes will reboot, and all their pods with them:'),
    ...indented(
      reboots.map(({ object, nodes }) => `${nodes}, for ${object}`),
      '  ',
    ),
  ];
  return [
    config.length > 0 ? ['config:', ...indented(config.map(describeChange), '  ')] : [],
    [`objects: ${tally}`, ...objects],
    restarts.length > 0 ? restarting : [],
    reboots.length > 0 ? rebooting : [],
    restarts.length + reboots.length === 0 ? [paint('strong', 'no workload will restart')] : [],
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}
