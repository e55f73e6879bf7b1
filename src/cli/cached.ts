/**
 * `check` runs in hooks and CI, where starting up is most of its time. So the build bundles the command line a second
 * time, as one script, and stores the bytecode that a check needs. A Node that cannot use the bytecode compiles afresh.
 */
import type { Script } from 'node:vm';
import type { main } from './main.js';

// Importing these would load everything that they export, streams and promises included.
const { readFileSync } = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const vm = process.getBuiltinModule('node:vm');

export const SCRIPT = 'check.script';
export const BYTECODE = 'check.bytecode';

type Wrapper = (module: { exports: object }, require: NodeJS.Require, url: string) => void;

/** `folder` is the URL of anything in `dist/`. */
export function loadScript(folder: string, cachedData?: Buffer): { script: Script; main: typeof main } {
  const url = new URL(SCRIPT, folder);
  const script = new vm.Script(readFileSync(url, 'utf8'), { filename: url.href, cachedData });
  const module = { exports: {} as { main: typeof main } };
  (script.runInThisContext() as Wrapper)(module, createRequire(url), url.href);
  return { script, main: module.exports.main };
}

export const loadCached = (folder: string): { main: typeof main } =>
  loadScript(folder, readFileSync(new URL(BYTECODE, folder)));
