/** `--fact NAME=VALUE`, read by the fact's declared type. */
import { parse } from 'yaml';
import { newReading } from '../engine/reading.js';
import type { Rules } from '../engine/rules.js';
import { printable } from '../values/display.js';
import { fieldOf, isText, type Type } from '../language/types.js';
import { setPath, type Json, type JsonObject } from '../values/json.js';
import { nearest } from '../values/spelling.js';

export function parseFacts(rules: Rules, assignments: readonly string[] = []): JsonObject {
  const refuse = (flag: string, cause: string) => new Error(printable(`--fact ${flag}: ${cause}`));
  const facts: JsonObject = {};
  for (const assignment of assignments) {
    const [, name, text = ''] = /^([^=]+)=(.+)$/s.exec(assignment) ?? [];
    if (name === undefined) throw refuse(assignment, 'write it as NAME=VALUE');
    const [first = '', ...keys] = name.split('.');
    const fact = rules.program.facts.find((each) => each.name === first);
    if (!fact) {
      const names = rules.program.facts.map((each) => each.name).sort();
      const near = nearest(first, names);
      throw refuse(name, `there is no such fact; ${near ? `did you mean ${near}?` : `there are ${names.join(', ')}`}`);
    }
    const type = keys.reduce<Type | undefined>((outer, key) => outer && fieldOf(outer, key)?.type, fact.type);
    if (!type) throw refuse(name, `${first} has no such part`);
    if (keys.length > 0) facts[first] ??= structuredClone(fact.fallback);
    setPath(facts, [first, ...keys], valueOf(text, type));
  }
  const reading = newReading();
  rules.readFacts(facts, reading);
  const [problem] = reading.problems;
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
