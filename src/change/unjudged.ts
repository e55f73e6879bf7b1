/** What could not be judged. If it has changed, that is a failure or a warning. If nothing near it has, it is only listed. */
import type { Config } from '../input/configs.js';
import type { Document } from '../input/documents.js';
import { spanOf } from '../input/positions.js';
import { isUnknown, unknownsIn, unknownWordsIn } from '../input/unknown.js';
import type { Gap, Skipped, Unit } from '../input/units.js';
import { mayShow, specPathOf } from '../engine/resources.js';
import { editsBetween, equal } from '../values/edits.js';
import { formatPath, getPath, parsePath, type Json, type JsonObject, type Path } from '../values/json.js';
import { identityOf } from './identity.js';
import { withFindings, type Judgement, type PartFinding } from './judge.js';

export interface Unjudged {
  /** An error fails the command. */
  severity: 'error' | 'warning';
  code: string;
  message: string;
  help?: string;
  file: string;
  line?: number;
  cluster?: string;
}

/**
 * `before` is undefined where there is no earlier version, so that all is new, and nothing has changed.
 * With `isNeeded`, objects beside the gaps have changed, and may clash with what the gaps hold.
 */
export function judgeGaps(
  now: readonly Gap[],
  before: readonly Gap[] | undefined,
  isNeeded = false,
): { unjudged: Unjudged[]; skipped: Skipped[] } {
  const [unjudged, skipped]: [Unjudged[], Skipped[]] = [[], []];
  const report = ({ cure, file, line }: Gap, severity: Unjudged['severity'], message: string) =>
    unjudged.push({
      severity,
      code: severity === 'error' ? 'input.unbuilt' : 'input.unjudged',
      message,
      help: cure,
      file,
      line,
    });
  const old = new Set(before?.map(({ content }) => content));
  for (const gap of now) {
    const { severity, what, cause, content } = gap;
    const isChanged = before !== undefined && !old.has(content);
    if (isChanged && severity !== 'note') report(gap, severity, `${what} has changed, and was not judged: ${cause}`);
    else if (!before && severity === 'error') report(gap, severity, `${what} was not judged: ${cause}`);
    else if (isNeeded && severity === 'error')
      report(
        gap,
        gap.lacksProgram ? 'error' : 'warning',
        `${what} is needed to judge the change, and was not read: ${cause}`,
      );
    else if (isChanged || !before || severity === 'error') skipped.push({ what, why: cause });
  }
  const kept = new Set(now.flatMap(({ content, what }) => [content, what]));
  for (const gap of before ?? []) {
    const { severity, what, cause, content, cure } = gap;
    if (severity === 'note' || kept.has(content) || kept.has(what)) continue;
    // An earlier version that was broken must not block its repair.
    report(
      gap,
      cure ? severity : 'warning',
      `the earlier version of ${what} was not read, so the change was not judged: ${cause}`,
    );
  }
  return { unjudged, skipped };
}

const titleOf = ({ value }: Document) =>
  [value.kind, getPath(value, ['metadata', 'name'])].filter((part) => typeof part === 'string').join(' ');

function placeOf(document: Document, path: Path): Pick<Gap, 'file' | 'line'> {
  const written = document.writtenAt ? document.writtenAt(path) : { document, path };
  return written
    ? { file: written.document.file, line: spanOf(written.document, written.path, true).line }
    : { file: document.file };
}

/**
 * A value that only the cluster's tools can fill in is a gap too. A node's config can be full of placeholders, so those
 * count only if the `other` version has the same file.
 */
export function gapsIn(units: readonly Unit[], other: readonly Unit[]): Gap[] {
  const paired = new Set(other.flatMap(({ configs }) => configs.map(identityOf)));
  const counts = (config: Config) =>
    config.resource.placeholders ? paired.has(identityOf(config)) : config.hasVariables;
  const unknown = units
    .flatMap(({ configs }) => configs.filter(counts))
    .flatMap((config) => {
      const root = specPathOf(config.resource);
      const isRead = ([below]: [Path, string]) => mayShow(config.resource, [...root, ...below]);
      return unknownWordsIn(getPath(config.value, root))
        .filter(isRead)
        .map(([below, text]): Gap => {
          const what = `${formatPath([...root, ...below])} of the ${titleOf(config)}`;
          const cause = 'its value is encrypted, or is a variable that the repository does not set';
          return {
            severity: 'warning',
            what,
            cause,
            content: `${what} ${text}`,
            ...placeOf(config, [...root, ...below]),
          };
        });
    });
  return [...units.flatMap(({ gaps }) => gaps), ...unknown];
}

/** A file that was named has been told of already. */
export const unruledIn = (units: readonly Unit[]): Skipped[] =>
  units
    .flatMap(({ type, unruled }) => (type === 'argument' ? [] : unruled))
    .map(({ value }) => ({ what: value.kind as string, why: 'no rule reads these kinds' }));

/** Warns of each network object with no rule that was added, changed or, if the input is `whole`, removed. */
export function judgeUnruled(now: readonly Unit[], before: readonly Unit[], whole: boolean): Unjudged[] {
  const byName = (units: readonly Unit[]) =>
    new Map(
      units
        .flatMap(({ unruled }) => unruled)
        .map((each) => [JSON.stringify([titleOf(each), getPath(each.value, ['metadata', 'namespace'])]), each]),
    );
  const bodyOf = ({ value }: Document): JsonObject => ({
    ...value,
    apiVersion: null,
    metadata: null,
    status: null,
    sops: null,
  });
  const [objects, earlier] = [byName(now), byName(before)];
  const warning = (document: Document, verb: string, path: Path = ['kind']): Unjudged => ({
    ...{ severity: 'warning', code: 'input.unjudged', ...placeOf(document, path) },
    message: `the ${titleOf(document)} was ${verb}, and no rule judges it`,
  });
  return [
    ...[...objects].flatMap(([name, document]) => {
      const old = earlier.get(name);
      const [edit] = old ? editsBetween(bodyOf(old), bodyOf(document)) : [];
      return old ? (edit ? warning(document, 'changed', edit.path) : []) : warning(document, 'added');
    }),
    ...[...earlier].flatMap(([name, document]) => (whole && !objects.has(name) ? warning(document, 'removed') : [])),
  ];
}

/** A value that is unknown is not invalid, and is not known to have changed. `gapsIn` reports it. */
export function withoutUnknown(judgement: Judgement): Judgement {
  const layers = judgement.target.layers.filter(({ hasVariables }) => hasVariables);
  const textsOf = (value?: Json) => unknownsIn(value).map(([, text]) => text);
  function isOfUnknown({ rule, path, message, change, value, previous }: PartFinding): boolean {
    if (change) return !equal(textsOf(value), textsOf(previous));
    if (layers.length === 0) return false;
    const keys = parsePath(path);
    const isUnknownAbove = (_: unknown, depth: number) =>
      layers.some((layer) => {
        const held = getPath(layer.value, keys.slice(0, depth + 1));
        return typeof held === 'string' && isUnknown(held);
      });
    return isUnknown(message) || (rule.startsWith('schema.') && keys.some(isUnknownAbove));
  }
  const { findings } = judgement.decision;
  const kept = findings.filter((finding) => !isOfUnknown(finding));
  return kept.length < findings.length ? withFindings(judgement, kept) : judgement;
}
