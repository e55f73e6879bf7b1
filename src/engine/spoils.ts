/** Which rules a field of unknown value affects. They are skipped, which keeps one mistake to one finding. */
import type { Reads } from '../language/program.js';
import { overlap, startsWith, type Path } from '../values/json.js';
import type { Prepared } from './prepared.js';

/** Whether a read, which is at `path` for now, depends on the spoiled field. */
export const touches = ({ how }: Reads['fields'][number], path: Path, spoiled: Path): boolean =>
  how === 'value' ? overlap(path, spoiled) : startsWith(path, spoiled);

/** What a rule does with a spoiled field outside any `each`, as bits. */
export const READS = 1;
const FILLS = 2;

interface Node {
  children: Map<string | number, Node>;
  /** By rule number, how each rule uses this field's whole value, and how it uses this field or any below it. */
  whole: Map<number, number>;
  within: Map<number, number>;
}

const newNode = (): Node => ({ children: new Map(), whole: new Map(), within: new Map() });

/** The fields that rules use outside any `each`, as a tree. It answers as `touches` does, for all rules at once. */
export class Uses {
  private readonly root = newNode();

  constructor(private readonly rules: readonly Prepared[]) {
    for (const { rule, number } of rules) {
      for (const { place, world, how } of rule.reads.fields)
        if (world !== 'previous' && place.cursor === undefined) this.add(place.pattern, number, READS, how === 'value');
      if ('value' in rule && rule.place.cursor === undefined) this.add(rule.place.pattern, number, FILLS, true);
    }
  }

  /** By rule number, the bits of each rule that the field affects, added to those that are given. */
  mark(spoiled: Path, affected: Uint8Array = new Uint8Array(this.rules.length)): Uint8Array {
    const set = (bits: number, rule: number) => (affected[rule]! |= bits);
    let node: Node | undefined = this.root;
    for (const key of spoiled) {
      node.whole.forEach(set);
      node = node.children.get(key);
      if (!node) return affected;
    }
    node.within.forEach(set);
    return affected;
  }

  private add(path: Path, rule: number, bit: number, isWhole: boolean): void {
    const note = (uses: Map<number, number>) => uses.set(rule, (uses.get(rule) ?? 0) | bit);
    let node = this.root;
    note(node.within);
    for (const key of path) {
      if (!node.children.has(key)) node.children.set(key, newNode());
      node = node.children.get(key)!;
      note(node.within);
    }
    if (isWhole) note(node.whole);
  }
}
