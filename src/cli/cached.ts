/**
 * `check` runs in hooks and CI, where starting up is most of its time. So the build bundles what a usual check needs a
 * second time, as one script, and stores its bytecode. A Node that cannot use the bytecode compiles afresh.
 */
import type { Script } from 'node:vm';
import type { main } from './main.js';

// Importing these would load everything that they export, streams and promises included.
const { readFileSync } = process.getBuiltinModule('node:fs');
const vm = process.getBuiltinModule('node:vm');

export const SCRIPT = 'check.script';
export const BYTECODE = 'check.bytecode';

type Wrapper = (module: { exports: object }, require: (id: string) => unknown, dist: string) => void;

/** The script needs a part that it was built without. It finds that out before it reads or prints anything. */
export const isLeftOut = (error: unknown): boolean => error instanceof Error && error.name === 'LeftOut';

function requireBuiltIn(id: string): unknown {
  if (id.startsWith('.')) throw Object.assign(new Error(id), { name: 'LeftOut' });
  return process.getBuiltinModule(id);
}

/** `dist` is the folder of the build. */
export function loadScript(dist: string, cachedData?: Buffer): { script: Script; main: typeof main } {
  const filename = `${dist}/${SCRIPT}`;
  const script = new vm.Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  const module = { exports: {} as { main: typeof main } };
  (script.runInThisContext() as Wrapper)(module, requireBuiltIn, dist);
  return { script, main: module.exports.main };
}

export const loadCached = (dist: string): typeof main => loadScript(dist, readFileSync(`${dist}/${BYTECODE}`)).main;
