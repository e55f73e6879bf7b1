/** Walks the terms of a checked program. */
import type { Term } from './program.js';

export function operandsOf(term: Term): Term[] {
  switch (term.op) {
    case 'call':
    case 'definition':
    case 'claims':
    case 'link':
      return term.args;
    case 'text':
      return term.parts;
    case 'list':
      return term.items;
    case 'object':
      return term.entries.map(([, value]) => value);
    case 'loop':
      return [term.loop.source, term.body];
    case 'if':
      return [term.condition, term.then, term.else];
    case 'index':
      return [term.of, term.index];
    default:
      return 'left' in term ? [term.left, term.right] : 'of' in term ? [term.of] : [];
  }
}

/** A term and every term inside it, without opening definitions. */
export const termsIn = (term: Term): Term[] => [term, ...operandsOf(term).flatMap(termsIn)];
