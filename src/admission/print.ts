/** Writes code out. What several expressions share becomes a variable, which the API server works out at most once. */
import { standsApart, type CelCode } from './cel.js';

export interface Variable {
  name: string;
  expression: string;
}

/** Code that uses no loop variable from outside. Equal code is one fragment. */
interface Fragment {
  id: number;
  code: CelCode;
  pieces: (string | { fragment: Fragment; bare: boolean })[];
  uses: number;
  name?: string;
  printed?: { text: string; tight: boolean };
}

/** A variable takes time to compile, so it must spare at least this many characters. */
const WORTH_NAMING = 80;

/** Whether the operand at this place is a whole argument or item, which needs no brackets. */
function isBare(parts: CelCode['parts'], at: number): boolean {
  const [before, after] = [parts[at - 1], parts[at + 1]];
  return typeof before === 'string' && typeof after === 'string' && /([([]|, )$/.test(before) && /^[)\],]/.test(after);
}

export function print(roots: CelCode[]): { expressions: string[]; variables: Variable[] } {
  const byCode = new Map<CelCode, Fragment>();
  const byText = new Map<string, Fragment>();
  const variables: Variable[] = [];
  const names = new Map<string, number>();

  function intern(code: CelCode): Fragment {
    const seen = byCode.get(code);
    if (seen) return seen;
    const pieces: Fragment['pieces'] = [];
    const uses: Fragment[] = [];
    const visit = ({ parts, binds }: CelCode, outer: CelCode[]) => {
      const bound = binds ? [...outer, binds] : outer;
      for (const [at, part] of parts.entries()) {
        if (typeof part === 'string') pieces.push(part);
        else if (part.parts.length === 0) pieces.push(`x${bound.lastIndexOf(part)}`);
        else if (part.free.size === 0) {
          const fragment = intern(part);
          pieces.push({ fragment, bare: isBare(parts, at) });
          // A loop's body runs many times.
          uses.push(...(outer.length > 0 && part.depth > 0 ? [fragment, fragment] : [fragment]));
        } else {
          const bracketed = !part.tight && !isBare(parts, at);
          pieces.push(bracketed ? '(' : '');
          visit(part, bound);
          pieces.push(bracketed ? ')' : '');
        }
      }
    };
    visit(code, []);
    const key = pieces.map((piece) => (typeof piece === 'string' ? piece : `\0${piece.fragment.id}\0`)).join('');
    if (!byText.has(key)) {
      byText.set(key, { id: byText.size, code, pieces, uses: 0 });
      for (const used of uses) used.uses++;
    }
    const fragment = byText.get(key)!;
    fragment.name ??= code.name;
    byCode.set(code, fragment);
    return fragment;
  }

  function write(fragment: Fragment): NonNullable<Fragment['printed']> {
    if (fragment.printed) return fragment.printed;
    const { code, pieces, uses } = fragment;
    const text = pieces
      .map((piece) => {
        if (typeof piece === 'string') return piece;
        const { text, tight } = write(piece.fragment);
        return tight || piece.bare ? text : `(${text})`;
      })
      .join('');
    // A bare word may be a field's name, which is no expression.
    const isWorthIt = !/^\w+$/.test(text) && (uses - 1) * text.length - uses * 16 > WORTH_NAMING;
    const shared = uses > 0 && (standsApart(code) || isWorthIt);
    return (fragment.printed = shared ? { text: declare(fragment, text), tight: true } : { text, tight: code.tight });
  }

  function declare(fragment: Fragment, text: string): string {
    // The number keeps names apart, and clear of CEL's reserved words.
    const stem = (fragment.name ?? '').replace(/[^A-Za-z]/g, '').slice(0, 30) || 'v';
    names.set(stem, (names.get(stem) ?? 0) + 1);
    const name = `${stem}${names.get(stem)}`;
    variables.push({ name, expression: `dyn(${text})` });
    return `variables.${name}`;
  }

  return { expressions: roots.map(intern).map((fragment) => write(fragment).text), variables };
}
