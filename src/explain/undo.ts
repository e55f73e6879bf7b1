/** The smallest patch that makes a refused edit acceptable again. The engine has accepted whatever is returned. */
import type { Rules } from '../engine/rules.js';
import { getPath, overlap } from '../values/json.js';
import { editsBetween, equal, type Edit } from './edits.js';
import { belowSpec, errorsOf, judge, type Judgement } from './judge.js';
import { isForCluster, patched, patchesFor, standingSpec, type Patch } from './patches.js';
import { withoutDefaults } from './written.js';

/** With more edits than this, the patch is not trimmed: each one costs an evaluation. */
const MOST_TRIMMED = 200;

export function findUndo(rules: Rules, judgement: Judgement): Patch[] | undefined {
  const { applied, decision, target, known } = judgement;
  if (!applied || decision.verdict === 'accepted') return undefined;
  const works = (edits: Edit[]) =>
    edits.length > 0 && judge(rules, patched(judgement, patchesFor(judgement, edits))).decision.verdict === 'accepted';

  const standing = standingSpec(judgement);
  const back = editsBetween(standing, applied.spec);
  const matters = ({ path, value }: Edit) => value === undefined || !equal(getPath(decision.expressed, path), value);
  const edits = [
    () => back.filter(matters),
    () => back,
    () => editsBetween(standing, withoutDefaults(rules, target.resource, applied.spec, known)),
  ].reduce<Edit[] | undefined>((found, attempt) => found ?? [attempt()].find(works), undefined);
  if (!edits) return undefined;

  // What was not refused is spared first, so that it survives wherever there is a choice.
  const blamed = errorsOf(decision).map((finding) => belowSpec(target.resource, finding) ?? []);
  const isBlamed = ({ path }: Edit) => Number(blamed.some((each) => overlap(each, path)));
  const needed = trim(
    edits.toSorted((a, b) => isBlamed(a) - isBlamed(b)),
    works,
  );
  const patches = patchesFor(judgement, needed);
  return patches.every(isForCluster) ? patches : undefined;
}

function trim(edits: Edit[], works: (edits: Edit[]) => boolean): Edit[] {
  if (edits.length > MOST_TRIMMED) return edits;
  const fewer = edits.reduce((kept, edit) => [kept.filter((each) => each !== edit)].find(works) ?? kept, edits);
  return fewer.length < edits.length ? trim(fewer, works) : fewer;
}
