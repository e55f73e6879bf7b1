/** Statements with a syntax error are left out, and the rest is checked. This keeps quiet about what their loss causes. */
import type { Diagnostic } from './diagnostics.js';

/** Whether a diagnostic may only be due to one of these texts having been left out. */
export function followsFrom(lost: readonly string[]): (diagnostic: Diagnostic) => boolean {
  const words = new Set(lost.flatMap((text) => text.match(/\w+/g) ?? []));
  // These state a condition, and declare and fill nothing.
  const declares = lost.some((text) => !/^(require|warn|freeze|guard|mutable|deploy|copy|route)\b/.test(text));
  // What a mixin would have declared is not written here.
  const hidesNames = words.has('include');
  return ({ code, message }) => {
    if (!declares || code === 'syntax' || code === 'limit') return false;
    if (!code.startsWith('unknown-')) return code === 'maybe-absent';
    const name = /`([^`]*)`/.exec(message)?.[1] ?? '';
    return hidesNames || name.split(/\W/).some((part) => words.has(part));
  };
}
