/** The smallest patch that makes a refused edit acceptable again. The engine has accepted whatever is returned. */
import type { Rules } from '../engine/rules.js';
import { formatPath, getPath, overlap, startsWith, type Json, type Path } from '../values/json.js';
import { editsBetween, equal, type Edit } from '../values/edits.js';
import { withEdit } from '../values/nested-edits.js';
import { type Command, editCommand, revertCommand, underRoot, visibleEdits } from './commands.js';
import { belowSpec, errorsOf, judge, type Judgement, type PartFinding } from './judge.js';
import { cautionsFor, commandForStored, isForCluster, patched, patchesFor, writtenSpec } from './patches.js';
import { withRemovals } from './removal.js';
import { withoutDefaults } from './written.js';

/** Each try at a smaller patch costs an evaluation. */
const MOST_TRIES = 200;

export interface Undo {
  commands: Command[];
  /** What else would overwrite what they set. */
  cautions: string[];
}

export function findUndo(rules: Rules, judgement: Judgement): Undo | undefined {
  const { applied, decision, target, removed } = judgement;
  if (!applied || removed || target.resource.bare || decision.verdict === 'accepted') return undefined;
  return target.resource.guarded ? undoGuarded(rules, judgement) : undoManaged(rules, judgement);
}

const blamedIn = ({ decision, target }: Judgement) =>
  errorsOf(decision).map((finding) => belowSpec(target.resource, finding) ?? []);

/** Where the object's own edit is not to blame, the changes to other objects are taken back. */
function undoGuarded(rules: Rules, judgement: Judgement): Undo | undefined {
  const { applied, decision, target, object } = judgement;
  const { resource } = target;
  const errors = errorsOf(decision);
  const causes = [...new Set(errors.flatMap(({ causes = [] }) => causes))];
  const reverts = causes.map(({ now, was }) => now && was && revertCommand(rules, now, was));
  const isLeft = ({ rule }: PartFinding) => !errors.some((each) => each.rule === rule && each.causes);
  const works = (edits: Edit[]) => {
    const spec = edits.reduce<Json | undefined>(withEdit, target.spec)!;
    return !errorsOf(withRemovals(rules, judge(rules, { ...judgement, target: { ...target, spec } })).decision).some(
      isLeft,
    );
  };
  const back = errors.some(isLeft) ? visibleEdits(resource, target.spec, applied!.spec) : [];
  if (!reverts.every((each) => each !== undefined) || !works(back)) return undefined;
  const edits = trim(back, blamedIn(judgement), works);
  const commands = [...(edits.length > 0 ? [editCommand(rules, object!, underRoot(resource, edits))] : []), ...reverts];
  return commands.length > 0 ? { commands, cautions: [] } : undefined;
}

function undoManaged(rules: Rules, judgement: Judgement): Undo | undefined {
  const { decision, target, known } = judgement;
  const applied = judgement.applied!;
  const works = (edits: Edit[]) =>
    edits.length > 0 && judge(rules, patched(judgement, patchesFor(judgement, edits))).decision.verdict === 'accepted';

  const standing = writtenSpec(judgement);
  const back = editsBetween(standing, applied.spec);
  const matters = ({ path, value }: Edit) => value === undefined || !equal(getPath(decision.expressed, path), value);
  const edits =
    [back.filter(matters), back].find(works) ??
    [editsBetween(standing, withoutDefaults(rules, target.resource, applied.spec, known))].find(works);
  if (!edits) return undefined;

  const patches = patchesFor(judgement, trim(edits, blamedIn(judgement), works));
  if (!patches.every(isForCluster)) return undefined;
  const commands = patches.map((patch) => commandForStored(rules, judgement, patch));
  return { commands, cautions: cautionsFor(rules, judgement, patches) };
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
