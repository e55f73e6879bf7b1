/** The smallest patch that makes a refused edit acceptable again. The engine has accepted whatever is returned. */
import type { Rules } from '../engine/rules.js';
import { formatPath, getPath, overlap, startsWith, type Path } from '../values/json.js';
import { editsBetween, equal, type Edit } from '../values/edits.js';
import { belowSpec, errorsOf, judge, type Judgement } from './judge.js';
import { isForCluster, patched, patchesFor, writtenSpec, type Patch } from './patches.js';
import { withoutDefaults } from './written.js';

/** Each try at a smaller patch costs an evaluation. */
const MOST_TRIES = 200;

export function findUndo(rules: Rules, judgement: Judgement): Patch[] | undefined {
  const { applied, decision, target, known } = judgement;
  if (!applied || decision.verdict === 'accepted') return undefined;
  const works = (edits: Edit[]) =>
    edits.length > 0 && judge(rules, patched(judgement, patchesFor(judgement, edits))).decision.verdict === 'accepted';

  const standing = writtenSpec(judgement);
  const back = editsBetween(standing, applied.spec);
  const matters = ({ path, value }: Edit) => value === undefined || !equal(getPath(decision.expressed, path), value);
  const edits =
    [back.filter(matters), back].find(works) ??
    [editsBetween(standing, withoutDefaults(rules, target.resource, applied.spec, known))].find(works);
  if (!edits) return undefined;

  const blamed = errorsOf(decision).map((finding) => belowSpec(target.resource, finding) ?? []);
  const patches = patchesFor(judgement, trim(edits, blamed, works));
  return patches.every(isForCluster) ? patches : undefined;
}

/**
 * Drops the edits that are not needed. It tries whole objects before their fields, which may only be valid together,
 * and what was not refused before what was, so that the rest of the user's change survives wherever there is a choice.
 */
function trim(edits: Edit[], blamed: Path[], works: (edits: Edit[]) => boolean): Edit[] {
  const prefixes = edits.flatMap(({ path }) => path.map((_, at) => path.slice(0, at + 1)));
  const isBlamed = (path: Path) => Number(blamed.some((each) => overlap(each, path)));
  const groups = [...new Map(prefixes.map((path) => [formatPath(path), path])).values()]
    .sort((a, b) => isBlamed(a) - isBlamed(b) || a.length - b.length)
    .slice(0, MOST_TRIES);
  let kept = edits;
  for (const group of groups) {
    const fewer = kept.filter(({ path }) => !startsWith(path, group));
    if (fewer.length < kept.length && works(fewer)) kept = fewer;
  }
  return kept;
}
