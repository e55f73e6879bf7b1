/** Chooses the rules for a pass, so that a broken or missing pack never lifts a guard or prunes a component. */
import type { Rules } from '../../engine/rules.js';
import type { Pack } from '../../rulebook/rule-pack.js';
import { absentPacks, isNeeded } from './pack-use.js';
import { specIn, type Stored } from './stored.js';
import type { AppliedStateStore } from './applied-state.js';

export interface Choice {
  /** Undefined when there are no good rules, and so nothing may be changed. */
  rules?: Rules;
  fault?: string;
}

const MOST_LINES = 5;

/** The packs that the config needs and that are not among these rules. */
export function missingPacks(rules: Rules, { object, records, sources }: Stored): string[] {
  // A resource that is about to be made again from its source will carry on from the record.
  const spec = object ? specIn(object) : sources.length > 0 && records.previous;
  return absentPacks(rules, records.state.packs)
    .filter((use) => spec && isNeeded(use, spec, records.forced ? undefined : records.previous))
    .map(({ name }) => name);
}

export class PackKeeper {
  #lastGood?: Rules;

  constructor(private readonly states: AppliedStateStore) {}

  async choose(packs: readonly Pack[], stored: Stored): Promise<Choice> {
    const loaded = await this.states.packs.load(packs);
    if (typeof loaded === 'string')
      return this.#keep(`a rule pack does not load: ${loaded.split('\n').slice(0, MOST_LINES).join('\n')}`, stored);
    const missing = missingPacks(loaded, stored);
    if (missing.length > 0)
      return this.#keep(`the rule pack ${missing.join(', ')} is missing, and the config still needs it`, stored);
    this.#lastGood = loaded;
    return { rules: loaded };
  }

  #keep(cause: string, stored: Stored): Choice {
    const rules = this.#lastGood && missingPacks(this.#lastGood, stored).length === 0 ? this.#lastGood : undefined;
    return {
      rules,
      fault: `${cause}\n${rules ? 'the last good rules stay in force' : 'changes are paused until it is fixed'}`,
    };
  }
}
