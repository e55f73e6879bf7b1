/** The second back end: a resource's rules as CEL validations, which object only to what the engine would refuse. */
import sortBy from 'lodash/sortBy.js';
import type { Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import type { Pattern } from '../language/types.js';
import { cel, deferred, known, marked, TRUE, verbatim } from './cel.js';
import { readsOnly, recordHolder, throughCopies } from './copies.js';
import { and, canBe, equal, not } from './logic.js';
import { judgeOf, type Objection, type Situation } from './objections.js';
import { print, type Variable } from './print.js';
import { malformations } from './cel-read.js';
import { get, replaced, type Shape } from './shapes.js';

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

export interface CompiledPolicy {
  variables: Variable[];
  validations: Validation[];
  omissions: Omission[];
}

const SPEC = get(verbatim('dyn(object)'), known('spec'));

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
  const { overwritten = [] } = situation;
  const always = () => TRUE;
  const raw = overwritten.reduce<Shape>(
    (spec, { path, value }) => replaced(spec, schema, path, () => known(value), always),
    SPEC,
  );
  const judge = judgeOf(rules, resource, raw, situation);
  const paths = overwritten.map(({ path }) => path);
  const objections = judge.rules.map((rule) =>
    judge.objection(rule, readsOnly(rule, paths) ? 'it reads only fields that another resource overwrites' : undefined),
  );
  const holder = recordHolder(rules, resource) ?? resource;
  if (holder !== resource) objections.push(...throughCopies(judge.scope, resource, holder, situationOf(holder)));

  const isFilled = (path: Pattern) => fills.some(({ place }) => place.pattern.join() === path.join());
  const problems = marked(malformations(raw, schema, isFilled), { name: 'malformed' });
  const wellFormed = marked(equal(problems, known('')), { name: 'wellFormed' });
  return assemble([
    ...misnamed(resource),
    { rule: 'schema', when: not(wellFormed), words: problems, plain: 'schema: a field is missing or malformed' },
    // One mistake makes one objection: rules are silent on what cannot be read.
    ...objections.map((each) => (canBe(each.when, true) ? { ...each, when: and(wellFormed, each.when) } : each)),
  ]);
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

function write(objections: Objection[]): Omit<CompiledPolicy, 'omissions'> {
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
function assemble(all: Objection[]): CompiledPolicy {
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
  return { ...written, omissions: [...SCHEMA_OMISSIONS, ...omissions] };
}
