/** The second back end: a resource's rules as CEL validations, which object only to what the engine would refuse. */
import sortBy from 'lodash/sortBy.js';
import uniqBy from 'lodash/uniqBy.js';
import type { Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import type { Pattern } from '../language/types.js';
import { cel, deferred, FALSE, known, marked, TRUE, type Expression } from './cel.js';
import { readsOnly, recordHolder, throughCopies } from './copies.js';
import { waiverNotices } from './exceptions.js';
import { longListNotices } from './long-lists.js';
import { compares, type Judged } from './refusals.js';
import { IS_UPDATE, isNewerThan, OBJECT, OLD_OBJECT, specIn, STAGED } from './request.js';
import { and, canBe, either, equal, not, or } from './logic.js';
import { judgeOf, type Objection, type Situation } from './objections.js';
import { print, type Variable } from './print.js';
import { malformations } from './cel-read.js';
import { replaced, type Shape } from './shapes.js';

interface Validation {
  expression: string;
  message: string;
  messageExpression?: string;
}

export interface Omission {
  rule: string;
  reason: string;
  /** Whether the policy still decides the cases that do not need what is missing. */
  partly?: boolean;
}

export interface Validations {
  variables: Variable[];
  validations: Validation[];
}

export interface CompiledPolicy extends Validations {
  /** What is only ever a warning, whatever the mode. */
  warnings: Validations;
  omissions: Omission[];
}

const NOTHING: Validations = { variables: [], validations: [] };

/** For a policy that objects to nothing. */
export const SILENT: CompiledPolicy = { ...NOTHING, warnings: NOTHING, omissions: [] };

/** In characters of JSON. Even at three bytes each, that is within etcd's 1.5 MiB. */
const LARGEST_POLICY = 450_000;

const SCHEMA_OMISSIONS: Omission[] = [
  { rule: 'schema.type', reason: 'plain JSON types are for the CRD to check', partly: true },
  { rule: 'schema.spelling', reason: 'CEL cannot tell a near miss from any other unknown field' },
];

export function compileResource(
  rules: Rules,
  resource: Resource,
  situationOf: (resource: Resource) => Situation,
): CompiledPolicy {
  const { schema, fills } = resource;
  const situation = situationOf(resource);
  const { overwritten = [], judged } = situation;
  const holder = recordHolder(rules, resource) ?? resource;
  const always = () => TRUE;
  const [raw, old] = [OBJECT, OLD_OBJECT].map((object) =>
    overwritten.reduce<Shape>(
      (spec, { path, value }) => replaced(spec, schema, path, () => known(value), always),
      specIn(object, resource),
    ),
  ) as [Shape, Shape];
  const paths = overwritten.map(({ path }) => path);

  function objectionsAfter(stored?: Shape): Objection[] {
    const judge = judgeOf(rules, resource, { raw, stored, staged: STAGED }, situation);
    const own = judge.rules.map((rule) =>
      judge.objection(
        rule,
        readsOnly(rule, paths) ? 'it reads only fields that another resource overwrites' : undefined,
      ),
    );
    if (holder === resource) return own;
    const before = stored && judgeOf(rules, resource, { raw: stored, staged: STAGED }, situation).scope;
    return [...own, ...throughCopies({ scope: judge.scope, stored: before }, resource, holder, situationOf(holder))];
  }

  const isFilled = (path: Pattern) => fills.some(({ place }) => place.pattern.join() === path.join());
  const problemsIn = (spec: Shape) => marked(malformations(spec, resource, isFilled), { name: 'malformed' });
  const isSound = (spec: Shape) => marked(equal(problemsIn(spec), known('')), { name: 'wellFormed' });
  const wellFormed = isSound(raw);
  const schemaFault = {
    rule: 'schema',
    when: not(wellFormed),
    words: problemsIn(raw),
    plain: 'schema: a field is missing or malformed',
  };
  // One mistake makes one objection: rules are silent on what cannot be read.
  const ifReadable = (objections: Objection[]) => objections.map((each) => only(wellFormed, each));
  const notices = [...waiverNotices(holder), ...longListNotices(resource)];
  /** The rules that compare the object with its stored self, which must be readable too. */
  const ofEdit = (pick: (rule: Judged) => boolean) => {
    const judge = judgeOf(rules, resource, { raw, stored: old, staged: FALSE }, situation);
    const isEdit = marked(and(IS_UPDATE, isSound(old)), { name: 'edit' });
    const picked = [...resource.checks, ...resource.policies].filter((rule) => !rule.waiver && pick(rule));
    return ifReadable(picked.map((rule) => only(isEdit, judge.objection(rule))));
  };

  if (resource.guarded) {
    // A fault that the stored object has too refuses nothing.
    const [now, before] = [raw, old].map((spec) => judgeOf(rules, resource, { raw: spec, staged: FALSE }, situation));
    const faults = now!.rules
      .filter((rule) => !compares(rule))
      .map((rule) => {
        const objection = now!.objection(rule);
        return { ...objection, when: and(objection.when, not(and(IS_UPDATE, before!.objection(rule).when))) };
      });
    const onCreation = now!.rules.filter(compares).map((rule) => only(not(IS_UPDATE), now!.objection(rule)));
    const compiled = assemble([
      only(or(not(IS_UPDATE), isSound(old)), schemaFault),
      ...ifReadable([...faults, ...onCreation]),
      ...ofEdit((rule) => compares(rule) && rule.kind !== 'warn' && rule.kind !== 'mutable'),
    ]);
    const disruptive = ofEdit(({ kind, reads }) => kind === 'warn' && reads.history);
    return { ...compiled, warnings: write([...notices, ...disruptive.filter(({ when }) => canBe(when, true))]) };
  }
  const objections =
    judged !== undefined && situationOf(holder).applied !== undefined
      ? bridged(objectionsAfter(), objectionsAfter(old), isNewerThan(judged))
      : objectionsAfter();
  const ofSource = holder === resource ? [] : ofEdit(({ kind }) => kind === 'freeze' || kind === 'guard');
  const compiled = assemble([...misnamed(resource), schemaFault, ...ifReadable(objections), ...ofSource]);
  return { ...compiled, warnings: write([...notices, ...(holder === resource ? [] : waiverNotices(resource))]) };
}

/** The API server works out every message, so that too must wait for the condition. */
function only(holds: Expression, objection: Objection): Objection {
  if (!canBe(objection.when, true)) return objection;
  const { when, words } = objection;
  return { ...objection, when: and(holds, when), words: words.is === 'code' ? either(holds, words, known('')) : words };
}

/**
 * A policy is published a few seconds after the record changes. An edit that comes in that time, on top of one that
 * the policy has let through, is compared with that one.
 */
function bridged(onRecord: Objection[], onStored: Objection[], isPending: Expression): Objection[] {
  return [
    ...onRecord.map((each) => (each.compares ? only(not(isPending), each) : each)),
    ...onStored.filter((each) => each.compares && canBe(each.when, true)).map((each) => only(isPending, each)),
  ];
}

function misnamed({ singleton, kind }: Resource): Objection[] {
  if (singleton === undefined) return [];
  const plain = `schema.name: only the ${kind} named ${singleton} takes effect`;
  return [{ rule: 'schema.name', when: cel`object.metadata.name != ${known(singleton)}`, words: known(plain), plain }];
}

function omissionsOf({ rule, when }: Objection): Omission[] {
  if (when.is === 'known') return [];
  const reason = when.is === 'unknown' ? when.reason : [...when.gaps].join('; ');
  return reason ? [{ rule, reason, ...(canBe(when, true) && { partly: true }) }] : [];
}

/** The API server takes no line break in a message, and no control character in a warning. */
const oneLine = (text: string) => text.replace(/\p{Cc}+/gu, ' ').trim();

function write(objections: Objection[]): Validations {
  // It wants a plain bool and a plain string, and takes no `dyn` for either.
  const { expressions, variables } = print(
    objections.flatMap(({ when, words }) => [
      deferred(cel`!${when}`),
      deferred(cel`string(${words.is === 'code' ? words : known('')})`),
    ]),
  );
  const validations = objections.map(({ words, plain }, at) => ({
    expression: expressions[2 * at]!,
    message: oneLine(words.is === 'known' && typeof words.value === 'string' ? words.value : plain),
    ...(words.is === 'code' && { messageExpression: expressions[2 * at + 1]! }),
  }));
  return { variables, validations };
}

const sizeOf = (written: object) => JSON.stringify(written).length;

/** If the policy is too large, the largest rules go until it fits. */
function assemble(all: Objection[]): Omit<CompiledPolicy, 'warnings'> {
  const live = all.filter(({ when }) => canBe(when, true));
  const dropped = new Set<Objection>();
  let written = write(live);
  const bySize = sizeOf(written) > LARGEST_POLICY ? sortBy(live, (each) => sizeOf(write([each]))) : [];
  while (sizeOf(written) > LARGEST_POLICY) {
    for (const largest of bySize.splice(-Math.ceil(bySize.length / 20))) dropped.add(largest);
    written = write(live.filter((each) => !dropped.has(each)));
  }
  const omissions = all.flatMap((each) =>
    dropped.has(each) ? [{ rule: each.rule, reason: 'the policy would be too large' }] : omissionsOf(each),
  );
  return { ...written, omissions: uniqBy([...SCHEMA_OMISSIONS, ...omissions], 'rule') };
}
