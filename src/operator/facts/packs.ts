/** The rules of a cluster: the built-in ones and its packs. */
import groupBy from 'lodash/groupBy.js';
import intersection from 'lodash/intersection.js';
import isEqual from 'lodash/isEqual.js';
import sortBy from 'lodash/sortBy.js';
import type { Rules } from '../../engine/rules.js';
import { messageOf } from '../../kube/errors.js';
import type { SourceFile } from '../../language/source.js';
import { loadRules, readExtra } from '../../rulebook/load.js';
import { type Pack, packFiles, rulesetIn } from '../../rulebook/rule-pack.js';

/** A folder of `extra` that has one of a pack's rulesets is another version of that pack, and takes its place and name. */
export function loadWithPacks(packs: readonly Pack[], extra: readonly string[] = []): Promise<Rules> {
  const folders = Object.values(groupBy(readExtra(extra), 'origin'));
  const rulesetsIn = (files: SourceFile[]) =>
    files.flatMap(({ text, template }) => (template ? [] : (rulesetIn(text) ?? [])));
  const loaded = sortBy(packs, 'name').flatMap((pack) => {
    const files = packFiles(pack);
    const at = folders.findIndex((folder) => intersection(rulesetsIn(folder), rulesetsIn(files)).length > 0);
    if (at < 0) return files;
    return folders
      .splice(at, 1)
      .flat()
      .map((file) => ({ ...file, name: `${pack.name}:${file.name}`, origin: pack.name }));
  });
  return loadRules({ files: [...folders.flat(), ...loaded] });
}

/** Checks each set of packs once, for all controllers. */
export class PackLoader {
  /** The newest rules that loaded. */
  rules: Rules;
  #loaded?: { packs: readonly Pack[]; result: Promise<Rules | string> };

  constructor(readonly builtIn: Rules) {
    this.rules = builtIn;
  }

  /** The rules with these packs, or why they do not load. */
  load(packs: readonly Pack[]): Promise<Rules | string> {
    if (!this.#loaded || !isEqual(packs, this.#loaded.packs)) {
      const loading = packs.length === 0 ? Promise.resolve(this.builtIn) : loadWithPacks(packs);
      this.#loaded = { packs, result: loading.then((rules) => (this.rules = rules), messageOf) };
    }
    return this.#loaded.result;
  }
}
