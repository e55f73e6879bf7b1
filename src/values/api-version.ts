/** The API group; empty for the core group. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** The plural that Kubernetes' own tools give a kind: `policies`, `classes`, `endpoints`. */
export function guessPlural(kind: string): string {
  const name = kind.toLowerCase();
  if (/(ss|us|x|ch|sh)$/.test(name)) return `${name}es`;
  return name.endsWith('s') ? name : `${name.replace(/(?<![aeiou])y$/, 'ie')}s`;
}
