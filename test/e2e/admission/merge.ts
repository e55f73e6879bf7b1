/**
 * Many policies in one, so that the API server compiles what they share once: by themselves they would take it minutes.
 * Only the names of variables change, and each validation gains a test of which policy the object asks for.
 */
import { type CompiledPolicy, SILENT } from '../../../src/admission/validations.js';

export function mergePolicies(members: (CompiledPolicy & { label: string })[], chosen: string): CompiledPolicy {
  const variables = new Map<string, string>();
  const validations = new Map<string, string[]>();
  for (const member of members) {
    const names = new Map<string, string>();
    const rename = (code) => code?.replace(/variables\.(\w+)/g, (_, name) => `variables.${names.get(name)}`);
    for (const { name, expression } of member.variables) {
      const renamed = rename(expression);
      if (!variables.has(renamed)) variables.set(renamed, `v${variables.size}`);
      names.set(name, variables.get(renamed)!);
    }
    for (const { expression, message, messageExpression } of member.validations) {
      const key = JSON.stringify([rename(expression), message, rename(messageExpression)]);
      validations.set(key, [...(validations.get(key) ?? []), member.label]);
    }
  }
  return {
    ...SILENT,
    variables: [...variables].map(([expression, name]) => ({ name, expression })),
    validations: [...validations].map(([key, labels]) => {
      const [expression, message, words] = JSON.parse(key);
      const isChosen = `${chosen} in ${JSON.stringify(labels)}`;
      return {
        expression: `${isChosen} ? ${expression} : true`,
        message,
        ...(words && { messageExpression: `${isChosen} ? ${words} : ""` }),
      };
    }),
  };
}
