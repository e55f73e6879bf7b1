/** The second back end: a resource's rules as CEL validations, which object only to what the engine would refuse. */
import sortBy from 'lodash/sortBy.js';
import uniqBy from 'lodash/uniqBy.js';
import type { Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import type { Pattern } from '../language/types.js';
import { cel, deferred, known, marked, TRUE, type Expression } from './cel.js';
import { readsOnly, recordHolder, throughCopies } from './copies.js';
import { waiverNotices } from './exceptions.js';
import { longListNotices } from './long-lists.js';
import { isNewerThan, OBJECT, OLD_OBJECT, specIn, STAGED } from './request.js';
import { and, canBe, either, equal, not } from './logic.js';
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

  const hasRecord = situationOf(holder).applied !== undefined;
  const objections =
    judged !== undefined && hasRecord
      ? bridged(objectionsAfter(), objectionsAfter(old), isNewerThan(judged))
      : objectionsAfter();

  const isFilled = (path: Pattern) => fills.some(({ place }) => place.pattern.join() === path.join());
  const problems = marked(malformations(raw, schema, isFilled), { name: 'malformed' });
  const wellFormed = marked(equal(problems, known('')), { name: 'wellFormed' });
  const compiled = assemble([
    ...misnamed(resource),
    { rule: 'schema', when: not(wellFormed), words: problems, plain: 'schema: a field is missing or malformed' },
    // One mistake makes one objection: rules are silent on what cannot be read.
    ...objections.map((each) => (canBe(each.when, true) ? { ...each, when: and(wellFormed, each.when) } : each)),
  ]);
  return { ...compiled, warnings: write([...waiverNotices(holder), ...longListNotices(resource)]) };
}

/**
 * A policy is published a few seconds after the record changes. An edit that comes in that time, on top of one that
 * the policy has let through, is compared with that one.
 */
function bridged(onRecord: Objection[], onStored: Objection[], isPending: Expression): Objection[] {
  const only = (holds: Expression, each: Objection): Objection => {
    if (!each.compares || !canBe(each.when, true)) return each;
    const words = each.words.is === 'code' ? either(holds, each.words, known('')) : each.words;
    return { ...each, when: and(holds, each.when), words };
  };
  return [
    ...onRecord.map((each) => only(not(isPending), each)),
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
