/** `netrule check` by itself. It starts far more often than the others, so the build gives it a bundle of its own. */
import * as check from './commands/check.js';
import { run } from './run.js';

export const main = (args: string[]): Promise<void> => run({ check: () => Promise.resolve(check) }, args);
