/** What is read as one: a file, a built cluster or a dump, with its documents sorted by what the rules make of them. */
import { declaredPart } from '../engine/declared.js';
import type { Rules } from '../engine/rules.js';
import { getPath, type Json, type JsonObject } from '../values/json.js';
import { bareConfigIn } from './bare-files.js';
import { configsIn, recordsIn, type AppliedRecord, type Config } from './configs.js';
import type { Document } from './documents.js';
import { expandingKindOf } from './expanding-kinds.js';
import { innerFilesOf } from './inner-files.js';
import type { Wanted } from './wanted.js';

export interface Unit {
  /** An `argument` is a file that was named itself, and a `file` one that was found in a folder. */
  type: 'argument' | 'file' | 'overlay' | 'dump';
  /** How messages name it. */
  path: string;
  /** Its path below the folder that was given, without an extension. Two versions are paired by it. */
  key: string[];
  configs: Config[];
  records: AppliedRecord[];
  /** The objects that rules only read. */
  objects: JsonObject[];
  /** The network objects that no rule is for. */
  unruled: Document[];
  gaps: Gap[];
  /** Both versions are the same, so it was not expanded. */
  isUnchanged?: boolean;
}

/** Something that could not be read or expanded, and may hide network objects. */
export interface Gap {
  /** Its severity if it has changed: an error if it surely hides network objects, and a note if it probably does not. */
  severity: 'error' | 'warning' | 'note';
  /** Names it, alike in both versions. */
  what: string;
  cause: string;
  /** Set if the cause is something that this machine lacks, and not a fault in the files. */
  cure?: string;
  /** What the machine lacks is helm or kustomize. */
  lacksProgram?: boolean;
  /** Differs between two versions if it has changed. */
  content: string;
  file: string;
  line?: number;
}

/** Something that was given, and not judged. */
export interface Skipped {
  what: string;
  why: string;
}

export interface Sorting {
  rules: Rules;
  wanted: Wanted;
  isFactObject: (object: JsonObject) => boolean;
  /** Whether a document with no kind can be an applied record. */
  bareRecords?: boolean;
  /** Takes what a named file holds beside configs. */
  skipped?: Skipped[];
}

export function unitOf(
  head: Pick<Unit, 'type' | 'path' | 'key'>,
  documents: readonly Document[],
  sorting: Sorting,
): Unit {
  const { rules, wanted, isFactObject, bareRecords = false } = sorting;
  const skipped = head.type === 'argument' ? sorting.skipped : undefined;
  const unit: Unit = { ...head, configs: [], records: [], objects: [], unruled: [], gaps: [] };
  for (const document of documents) {
    const { value } = document;
    const bare = rules.resourceOf(value) ? undefined : bareConfigIn(rules, document, head.key.join('/'));
    const [configs, records] = bare
      ? [[bare], []]
      : [configsIn(rules, [document]), recordsIn(rules, document, bareRecords)];
    unit.configs.push(...configs);
    unit.records.push(...records);
    const inner = bare && innerFilesOf(rules, wanted, document, head.key.join('/'));
    unit.configs.push(...(inner?.configs ?? []));
    unit.gaps.push(...(inner?.gaps ?? []));
    if (isFactObject(value) || rules.readAs(value).length > 0) unit.objects.push(value);
    else if (configs.length + records.length === 0 && !expandingKindOf(value)) {
      if (wanted.isOfProvider(value.apiVersion) || wanted.isEmbeddedIn(JSON.stringify(value.spec ?? value.data ?? '')))
        unit.unruled.push(document);
      skipped?.push(whySkipped(rules, value, head.path));
    }
  }
  if (documents.length === 0) skipped?.push({ what: head.path, why: 'these files hold no object' });
  return unit;
}

/** The parts of an object that can change a verdict. They seldom include a workload's image or replica count. */
export const relevantPartOf = (object: JsonObject, { rules, isFactObject }: Sorting): Json => {
  const resources = (rules.resourceOf(object) ?? isFactObject(object)) ? [] : rules.readAs(object);
  return resources.length > 0 ? resources.map((resource) => declaredPart(resource, object)) : object;
};

/** Rules for a single name would miss a renamed object, so the report gives its name. */
function whySkipped({ program }: Rules, object: JsonObject, file: string): Skipped {
  const [{ kind }, name] = [object, getPath(object, ['metadata', 'name'])];
  const known = program.resources.find((resource) => resource.singleton && resource.kind === kind);
  if (known?.guarded && typeof name === 'string')
    return { what: `${known.kind} ${name}`, why: 'no rule is for objects of these names' };
  return typeof kind === 'string' && /^\w{1,63}$/.test(kind)
    ? { what: kind, why: 'no rule is for these kinds' }
    : { what: file, why: 'these files have a document with no kind' };
}
