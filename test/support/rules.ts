/** Small rule books, written in the test itself, for a resource that has nothing to do with the built-in ones. */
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

/** A guarded kind. A text with no header is for it. */
export const gadgetRules = (text: string, more = {}) =>
  rulesOf({
    'gadget.rule': `ruleset gadget for Gadget
      resource Gadget {guarded: true, group: "test.example", versions: ["v1"], namespaced: true}
      ${text}`,
    ...more,
  });

export const gadget = (name: string, spec: object, more = {}) => ({
  apiVersion: 'test.example/v1',
  kind: 'Gadget',
  metadata: { name, namespace: 'lab' },
  spec,
  ...more,
});

export const decide = (rules: Rules, spec: unknown, input = {}) =>
  evaluate(rules, { config: { apiVersion: 'test.example/v1', kind: 'Widget', spec }, ...input });
