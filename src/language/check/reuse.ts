/**
 * Checking more files on top of some that are checked already, as a pack is on top of the built-in rules.
 *
 * Added rules can change what earlier ones mean, so every statement is checked again. But the earlier files are not
 * parsed again, and their templates, which are most of the work, are taken as they are. For that, each definition keeps
 * its index, by which templates refer to it, and new variables take new slots.
 */
import type { RuleFile } from '../../../grammar/tree.js';
import type { Definition, Deploy, Program } from '../program.js';
import type { Block, Declared } from './outline.js';

/** What a later check needs of this one, besides its program. It is plain JSON. */
export interface Checkpoint {
  /** By source. */
  trees: Record<number, RuleFile>;
  /** Each `let` and `def`, by its key. */
  definitions: Record<string, number>;
  slots: number;
}

export interface CheckedBase extends Checkpoint {
  program: Program;
}

export class Reuse {
  readonly definitions: Definition[];
  readonly indexes: Checkpoint['definitions'];
  /** A block's place among those of its ruleset, which no other file can change. */
  private readonly ordinals = new Map<Block, number>();
  /** By ruleset, in the order in which they are met. */
  private readonly deploys = new Map<string, Deploy[]>();
  private readonly reused = new Set<Deploy['documents']>();

  constructor(blocks: readonly Block[], base?: CheckedBase) {
    this.definitions = [...(base?.program.definitions ?? [])];
    this.indexes = { ...base?.definitions };
    const counts = new Map<string, number>();
    for (const block of blocks) {
      this.ordinals.set(block, counts.get(block.ruleset) ?? 0);
      counts.set(block.ruleset, this.ordinals.get(block)! + 1);
    }
    for (const deploy of base?.program.resources.flatMap(({ deploys }) => deploys) ?? [])
      this.deploys.set(deploy.ruleset, [...(this.deploys.get(deploy.ruleset) ?? []), deploy]);
  }

  /** Stores a definition, and returns its index. */
  define({ block, id, site }: Declared, definition: Definition): number {
    const index = (this.indexes[`${block.ruleset} ${this.ordinals.get(block)} ${id} ${site[1]}`] ??=
      this.definitions.length);
    this.definitions[index] = definition;
    return index;
  }

  /** The templates of the ruleset's next `deploy`, if they are checked already. */
  nextDeploy({ ruleset }: Block): Deploy['documents'] | undefined {
    const documents = this.deploys.get(ruleset)?.shift()?.documents;
    if (documents) this.reused.add(documents);
    return documents;
  }

  isReused({ documents }: Deploy): boolean {
    return this.reused.has(documents);
  }
}
