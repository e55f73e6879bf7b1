#!/usr/bin/env node
/** The entry point. It is built as CommonJS too, for `bin`, since Node starts that sooner than a module. */
import { isLeftOut, loadCached } from './cached.js';

async function start(args: string[]): Promise<void> {
  try {
    if (args[0] === 'check') return await loadCached(import.meta.dirname)(args);
  } catch (error) {
    if (!isLeftOut(error)) throw error;
  }
  await (await import('./main.js')).main(args);
}

void start(process.argv.slice(2));
