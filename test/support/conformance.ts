import { readFileSync } from 'node:fs';

/** Model-written configs, each with netrule's verdict and the one measured from the upstream operators' own code. */
export const CASES = readFileSync(new URL('../data/conformance.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
