/** `--fact NAME=VALUE` and `--facts FILE`, read by each fact's declared type. */
import { parse } from 'yaml';
import { newReading, type Problem } from '../engine/reading.js';
import type { Rules } from '../engine/rules.js';
import { fieldOf, isText, type Type } from '../language/types.js';
import { printable } from '../values/display.js';
import { isObject, mergeObjects, setPath, type Json, type JsonObject, type Path } from '../values/json.js';
import { nearest } from '../values/spelling.js';
import { readText } from './config-files.js';
import { parseDocuments, type Document } from './documents.js';
import { mistakeAt } from './positions.js';
import { InputError } from './text.js';

export function parseFacts(rules: Rules, assignments: readonly string[] = []): JsonObject {
  const refuse = (flag: string, cause: string) => new Error(printable(`--fact ${flag}: ${cause}`));
  const facts: JsonObject = {};
  for (const assignment of assignments) {
    const [, name, text = ''] = /^([^=]+)=(.+)$/s.exec(assignment) ?? [];
    if (name === undefined) throw refuse(assignment, 'write it as NAME=VALUE');
    const [first = '', ...keys] = name.split('.');
    const fact = factNamed(rules, first, (cause) => refuse(name, cause));
    const type = keys.reduce<Type | undefined>((outer, key) => outer && fieldOf(outer, key)?.type, fact.type);
    if (!type) throw refuse(name, `${first} has no such part`);
    if (keys.length > 0) facts[first] ??= structuredClone(fact.fallback);
    setPath(facts, [first, ...keys], valueOf(text, type));
  }
  const problem = problemIn(rules, facts);
  if (problem) throw refuse(String(problem.path[0]), problem.message);
  return facts;
}

/** What does not parse stays text, which the fact's type then refuses. */
function valueOf(text: string, type: Type): Json {
  if (isText(type)) return text;
  if (type.kind === 'list' && !text.startsWith('[')) return text.split(',').map((item) => valueOf(item, type.of));
  try {
    return (parse(text, { logLevel: 'error' }) as Json) ?? text;
  } catch {
    return text;
  }
}

export interface FactFile {
  file: string;
  common: JsonObject;
  /** By the name of a cluster. */
  clusters: [name: string, facts: JsonObject][];
}

/** `--facts FILE`: facts by name, and under `clusters` those of each cluster. */
export function readFactFile(rules: Rules, file: string): FactFile {
  const [document, second] = parseDocuments(file, readText(file));
  if (!document || second || document.prefix.length > 0)
    throw new InputError(file, 'it must hold one map of facts, such as hostMTU: 9000');
  const { clusters, ...common } = document.value;
  const byName = clusters ?? {};
  if (!isObject(byName))
    throw mistakeAt(document, ['clusters'], 'clusters must be a map from the name of a cluster to its facts');
  return {
    file,
    common: factsAt(rules, document, [], common),
    clusters: Object.entries(byName).map(([name, facts]) => [
      name.replace(/^\.\/|\/$/g, ''),
      factsAt(rules, document, ['clusters', name], facts ?? {}),
    ]),
  };
}

/** `written` is the map of facts at `path`. */
export function factsAt(rules: Rules, document: Document, path: Path, written: Json | undefined): JsonObject {
  const refuse = (below: Path, cause: string) => mistakeAt(document, [...path, ...below], cause);
  const [octal] = document.octals;
  if (octal) throw mistakeAt(document, octal, 'a leading zero makes this an octal number; remove the zero');
  if (!isObject(written)) throw refuse([], 'a map of facts is needed here, such as { hostMTU: 9000 }');
  const facts: JsonObject = {};
  for (const [name, value] of Object.entries(written)) {
    const fact = factNamed(rules, name, (cause) => refuse([name], cause));
    facts[name] = isObject(value) && isObject(fact.fallback) ? mergeObjects(fact.fallback, value) : value;
  }
  const problem = problemIn(rules, facts);
  if (problem) throw refuse(problem.path, problem.message);
  return facts;
}

function factNamed({ program: { facts } }: Rules, name: string, refuse: (cause: string) => Error) {
  const fact = facts.find((each) => each.name === name);
  if (fact) return fact;
  const names = facts.map((each) => each.name).sort();
  const near = nearest(name, names);
  throw refuse(`there is no such fact; ${near ? `did you mean ${near}?` : `there are ${names.join(', ')}`}`);
}

function problemIn(rules: Rules, facts: JsonObject): Problem | undefined {
  const reading = newReading();
  rules.readFacts(facts, reading);
  return reading.problems[0];
}
