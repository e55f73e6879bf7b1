/** Edits between two words, counting a swap of neighbours as one. */
function distance(a: string, b: string): number {
  let older: number[] = [];
  let last = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const replace = last[j - 1]! + (a[i - 1] === b[j - 1] ? 0 : 1);
      row[j] = Math.min(last[j]! + 1, row[j - 1]! + 1, replace, swapped ? older[j - 2]! + 1 : Infinity);
    }
    [older, last] = [last, row];
  }
  return last[b.length]!;
}

const fold = (word: string) => word.normalize('NFKC').toLowerCase().replace(/[-_ ]/g, '');
const LONGEST_WORD = 100;

/** Finds the candidate that `word` probably misspells: one edit away, or two in a long word. Case and hyphens are ignored. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  if (candidates.includes(word)) return word;
  if (word.length > LONGEST_WORD) return undefined;
  const folded = fold(word);
  let allowed = folded.length >= 8 ? 2 : folded.length >= 3 ? 1 : 0;
  let best: string | undefined;
  for (const candidate of candidates) {
    const other = fold(candidate);
    if (Math.abs(other.length - folded.length) > allowed) continue;
    const edits = distance(folded, other);
    if (edits <= allowed) [best, allowed] = [candidate, edits - 1];
  }
  return best;
}
