/** Small rule books, written in the test itself, for a resource that has nothing to do with the built-in ones. */
import assert from 'node:assert/strict';
import { evaluate } from '../../src/engine/evaluate.js';
import { Rules } from '../../src/engine/rules.js';
import { compile, programOf } from '../../src/language/compile.js';

const WIDGET = `ruleset widget for Widget
resource Widget {group: "test.example", versions: ["v1"], record: "applied"}
fact size: int assume 10
fact region: string
`;

/** A `.rule` text that has no header gets one. Any other name is a path below templates/. */
export function filesOf(files: string | Record<string, string>) {
  const named = { 'widget.rule': WIDGET, ...(typeof files === 'string' ? { 'a.rule': files } : files) };
  return Object.entries(named).map(([name, text]) => {
    if (!name.endsWith('.rule')) return { name: `templates/${name}`, text, template: name };
    return { name, text: /^(ruleset|mixin) /m.test(text) ? text : `ruleset ${name.slice(0, -5)} for Widget\n${text}` };
  });
}

export const diagnosticsOf = (files: Parameters<typeof filesOf>[0]) => compile(filesOf(files)).diagnostics;

export const rulesOf = (files: Parameters<typeof filesOf>[0]) => new Rules(programOf(filesOf(files)));

/** The interpreter's decision, which an observer forces. It fails unless generated code gives the same. */
export function evaluateBothWays(rules: Rules, input) {
  const walked = evaluate(rules, input, () => {});
  const resource = rules.resourceOf(input.config);
  if (resource) rules.prepare(resource).runs = Infinity;
  const quick = evaluate(rules, input);
  assert(!resource || !rules.prepare(resource).cannotGenerate, 'the generated code did not run');
  assert.deepEqual(quick, walked);
  assert.equal(JSON.stringify(quick), JSON.stringify(walked), 'the order of keys differs');
  return walked;
}

export const decide = (rules: Rules, spec: unknown, input = {}) =>
  evaluateBothWays(rules, { config: { apiVersion: 'test.example/v1', kind: 'Widget', spec }, ...input });
