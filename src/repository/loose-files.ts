/** The files of a folder that no root, overlay or chart uses. */
import { dirname } from 'node:path/posix';
import partition from 'lodash/partition.js';
import { bareConfigIn } from '../input/bare-files.js';
import { type Document, parseDocuments } from '../input/documents.js';
import { expandingKindOf } from '../input/expanding-kinds.js';
import { EXTENSION, isKustomizationFile, keyOf, type NamedFile } from '../input/paths.js';
import { InputError } from '../input/text.js';
import { unitOf, type Gap, type Skipped, type Sorting, type Unit } from '../input/units.js';
import { Destination } from './destination.js';
import { expandAll } from './expansion.js';
import { hashOf } from './fields.js';
import { joined } from './gaps.js';
import { contentsOf } from './parts.js';
import { splitTemplate } from './template-lines.js';
import { foldersAbove, isBelow } from './tree.js';
import type { Version } from './version.js';

const TEMPLATE_FILE = /\.(j2|jinja2?|tpl|tmpl|tftpl|gotmpl)$/i;
const TEMPLATE_SYNTAX = /\{\{|\{%|%\{|#%|<%/;

/** A file with what its releases and applications give. */
export async function expandedUnit(
  type: Unit['type'],
  { documents, ...head }: NamedFile,
  version: Version,
  sorting: Sorting,
): Promise<Unit> {
  const home = new Destination(version, documents[0] ? version.pathOf(documents[0]) : '.', new Map());
  home.add({ documents, gaps: [] });
  await expandAll(home);
  const all = joined(await Promise.all(home.all.map(contentsOf)));
  const unit = unitOf({ ...head, type }, documents, sorting);
  const more = unitOf({ ...head, type: 'file' }, all.documents.slice(documents.length), sorting);
  return { ...joinedUnits(unit, more), gaps: [...unit.gaps, ...all.gaps] };
}

export const joinedUnits = (unit: Unit, more: Unit): Unit => ({
  ...unit,
  configs: [...unit.configs, ...more.configs],
  records: [...unit.records, ...more.records],
  objects: [...unit.objects, ...more.objects],
  unruled: [...unit.unruled, ...more.unruled],
  gaps: [...unit.gaps, ...more.gaps],
});

export class LooseFiles {
  /** Files that may hold network settings, and could not be read. They belong to no cluster. */
  readonly gaps: Gap[] = [];
  readonly skipped: Skipped[] = [];

  /** In a repository that declares its clusters, other tools fill in the files that are left. */
  constructor(
    private readonly version: Version,
    private readonly sorting: Sorting,
    private readonly hasDeclared: boolean,
  ) {}

  async read(listed: readonly string[]): Promise<Unit[]> {
    const { tree, signs, used, base } = this.version;
    const managed = new Set(listed.filter(isKustomizationFile).map((file) => dirname(file)));
    const isManaged = (file: string) =>
      foldersAbove(file).some((folder) => managed.has(folder) && isBelow(base, folder));
    const files = listed.filter(
      (file) => !used.has(file) && !isKustomizationFile(file) && (EXTENSION.test(file) || TEMPLATE_FILE.test(file)),
    );
    const marked = new Set(
      files.filter(
        (file) => signs.wanted.isBarePath(file) || signs.has(tree.text(file), 'network', 'declares', 'read'),
      ),
    );
    const units = (await Promise.all([...marked].map((file) => this.#read(file, isManaged(file))))).flat();

    const others = files.filter((file) => !marked.has(file) && !used.has(file));
    for (const file of others.filter((each) => this.#mayHoldValues(each)))
      this.#lack(
        file,
        'no release that netrule can expand uses it; if it holds a chart’s values, check it with --chart',
      );
    // Any file of settings looks somewhat like a bare record, so one counts only where there is no config.
    if (!this.sorting.bareRecords || used.size > 0 || units.some(({ configs }) => configs.length > 0)) return units;
    const records = others.filter((file) => EXTENSION.test(file));
    return [
      ...units,
      ...records.map((file) =>
        unitOf({ type: 'file', ...this.#headOf(file) }, this.version.documentsIn(file), this.sorting),
      ),
    ];
  }

  /** Terraform, Ansible and helmfile install charts too. */
  #mayHoldValues(file: string): boolean {
    const { signs, tree } = this.version;
    const path = this.version.fromBase(file);
    return signs.namesProvider(path) && !this.version.isManifest(file) && /^\w+:/m.test(tree.text(file));
  }

  #headOf(file: string) {
    return { path: this.version.tree.shown(file), key: keyOf(this.version.base, file.replace(EXTENSION, '')) };
  }

  async #read(file: string, isManaged: boolean): Promise<Unit[]> {
    const { version, sorting } = this;
    const text = version.tree.text(file);
    const isBare = sorting.wanted.isBarePath(file);
    const isNetwork = isBare || version.signs.has(text, 'network');
    try {
      const all = EXTENSION.test(file) ? this.#documentsIn(file, isBare) : this.#templated(file, isBare);
      // Beside a kustomization, a manifest that it does not name never reaches a cluster.
      const isUnused = ({ value }: Document) =>
        isManaged && value.kind !== undefined && (sorting.rules.resourceOf(value) ?? expandingKindOf(value));
      if (all.some(isUnused) && isNetwork && version.differs(file))
        this.skipped.push({ what: version.tree.shown(file), why: 'no kustomization uses these files' });
      const documents = all
        .filter((each) => !isUnused(each))
        .map((each) => (this.hasDeclared ? { ...each, hasVariables: true } : each));
      return [
        await expandedUnit('file', { ...this.#headOf(file), documents }, version, { ...sorting, bareRecords: false }),
      ];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const isTemplate = !EXTENSION.test(file) || TEMPLATE_SYNTAX.test(text);
      if (isNetwork || (!isTemplate && version.signs.has(text, 'declares')))
        this.#lack(file, isTemplate ? 'it is a template' : error.message, isTemplate ? 'warning' : 'error');
      return [];
    }
  }

  #documentsIn(file: string, isBare: boolean): Document[] {
    return isBare ? this.version.documentsIn(file) : this.version.neededIn(file);
  }

  /** Only some kinds allow a placeholder in the place of a value. */
  #templated(file: string, isBare: boolean): Document[] {
    const {
      version,
      sorting: { rules },
    } = this;
    const { rest = '', taken = [] } = splitTemplate(version.tree.text(file)) ?? {};
    const all = isBare ? parseDocuments(version.tree.shown(file), rest) : version.neededIn(file, rest);
    const [read, others] = partition(all, (each) => bareConfigIn(rules, each, '')?.resource.placeholders);
    if (read.length === 0 || others.some(({ value }) => value.metadata)) throw new InputError(file, 'it is a template');
    if (taken.length > 0)
      this.#lack(file, 'only its YAML was read, as if each of its conditions held', 'warning', taken.join());
    return read;
  }

  #lack(file: string, cause: string, severity: Gap['severity'] = 'warning', text = this.version.tree.text(file)): void {
    const { tree } = this.version;
    const content = hashOf(text.replace(/\s+#.*|^#.*/g, ''));
    this.gaps.push({ severity, what: this.version.fromBase(file), cause, content, file: tree.shown(file) });
  }
}
