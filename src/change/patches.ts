/** Edits to a merged config, as patches on the objects that an administrator must really change. */
import type { Rules } from '../engine/rules.js';
import type { Resource } from '../language/program.js';
import { clone, getPath, isObject, setPath, type Json, type JsonObject } from '../values/json.js';
import { applyPatch, equal, toPatch, type Edit } from '../values/edits.js';
import { nameOf } from '../engine/resources.js';
import { withEdit } from '../values/nested-edits.js';
import { type Command, editCommand, hiddenCommand, mergeCommand, underRoot, visibleEdits } from './commands.js';
import { maskedSpec } from './free-text.js';
import { type KnownObject, specIn } from './identity.js';
import { isFragment, ownerOf, type Case, type Judgement, type Part } from './judge.js';
import { documentOf } from './written.js';

export interface Patch {
  resource: Resource;
  /** A merge patch of the object's spec. */
  spec: JsonObject;
}

/** A whole source owns its fields even if they are invalid and nothing is copied from it. */
function withBrokenCopies(judgement: Judgement): Judgement {
  const { sources, target, copies, decision } = judgement;
  const broken = sources
    .filter(({ resource, spec }) => !isFragment(resource, spec))
    .filter(({ resource }) =>
      decision.findings.some((finding) => finding.severity === 'error' && finding.resource === resource.name),
    )
    .flatMap((source) =>
      source.resource.copies.filter((copy) => copy.resource === target.resource.name).map((copy) => ({ copy, source })),
    );
  return { ...judgement, copies: [...copies, ...broken] };
}

/** The merged spec with each source's values as they are written. */
export function writtenSpec(judgement: Judgement): JsonObject {
  const spec = isObject(judgement.merged) ? clone(judgement.merged) : {};
  for (const { copy, source } of withBrokenCopies(judgement).copies.toReversed()) {
    if (!source.resource.recognizedBy) setPath(spec, copy.to, getPath(source.spec, copy.from));
  }
  return spec;
}

export function patchesFor(judgement: Judgement, edits: readonly Edit[]): Patch[] {
  const owners = withBrokenCopies(judgement);
  const owned = edits
    .toSorted((a, b) => a.path.length - b.path.length)
    .map(({ path, value }) => ({ ...ownerOf(owners, path), value }));
  return [...judgement.sources, judgement.target].flatMap((part) => {
    const own = owned.filter((edit) => edit.part === part);
    return own.length > 0 ? [{ resource: part.resource, spec: toPatch(own) }] : [];
  });
}

export function patched<C extends Case>(subject: C, patches: readonly Patch[]): C {
  const patch = (part: Part): Part => {
    const own = patches.find(({ resource }) => resource === part.resource);
    return own ? { ...part, spec: applyPatch(part.spec, own.spec) } : part;
  };
  return { ...subject, target: patch(subject.target), sources: subject.sources.map(patch) };
}

/** Whether it is for an object of the cluster, and not for a file that is read once. */
export const isForCluster = ({ resource }: Patch): boolean =>
  !resource.recognizedBy && resource.singleton !== undefined;

function objectFor({ target, sources }: Case, { resource }: Patch): KnownObject {
  const { spec } = [target, ...sources].find((part) => part.resource === resource)!;
  return { resource, value: documentOf(resource, spec) as JsonObject };
}

export function commandFor(rules: Rules, subject: Case, patch: Patch): Command {
  const [object, { resource, spec }] = [objectFor(subject, patch), patch];
  const isShown = subject.showSecrets || equal(maskedSpec(resource, spec), spec);
  return isShown ? mergeCommand(rules, object, { spec }) : hiddenCommand(rules, object);
}

/**
 * For an object that is stored just as it was judged. A merge patch repeats the rest of a list that it changes, and
 * where that holds free text, this names only the changes.
 */
export function commandForStored(rules: Rules, subject: Case, patch: Patch): Command {
  const [object, command] = [objectFor(subject, patch), commandFor(rules, subject, patch)];
  if (command.type !== 'hidden') return command;
  const [from, to] = [specIn(object), applyPatch(specIn(object), patch.spec)];
  const edits = visibleEdits(patch.resource, from, to);
  const isExact = edits.length > 0 && equal(edits.reduce<Json | undefined>(withEdit, from), to);
  return isExact ? editCommand(rules, object, underRoot(patch.resource, edits)) : command;
}

/** A caution for each object that was not given, and that would overwrite what the patches set. */
export function cautionsFor(rules: Rules, { sources }: Judgement, patches: readonly Patch[]): string[] {
  return rules.program.resources
    .filter((resource) => !resource.recognizedBy && !sources.some((source) => source.resource === resource))
    .flatMap((source) => {
      const overwritten = source.copies.filter(({ resource, to }) =>
        patches.some((patch) => patch.resource.name === resource && getPath(patch.spec, to) !== undefined),
      );
      const fields = overwritten.map(({ from }) => from.join('.')).join(' and ');
      return fields ? [`where there is a ${nameOf(rules, source)}, it overwrites this: set its ${fields} too`] : [];
    });
}
