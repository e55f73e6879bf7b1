/** Says, without parsing it, whether a text or a file of a dump can hold an object that matters. */
import escapeRegExp from 'lodash/escapeRegExp.js';
import type { Rules } from '../engine/rules.js';
import { groupOf } from '../values/api-version.js';
import { parseDocuments, type Document } from './documents.js';

/** A kind of object that gives facts, or only the one of that name. */
export interface WantedKind {
  apiVersion: string;
  kind: string;
  name?: string;
}

export class Wanted {
  readonly #kinds: { group: string; kind: string }[];
  readonly #signs: RegExp;

  constructor(rules: Rules, factKinds: readonly WantedKind[]) {
    const { resources } = rules.program;
    const declared = resources.filter(({ recognizedBy }) => !recognizedBy);
    const kinds = [
      ...declared.map(({ group, kind, singleton }) => ({ group, kind, name: singleton })),
      ...declared.flatMap(({ record }) => (record ? [{ group: '', kind: 'ConfigMap', name: record }] : [])),
      ...declared.flatMap(({ standalone }) => (standalone ? [{ ...standalone, name: undefined }] : [])),
      ...factKinds.map(({ apiVersion, kind, name }) => ({ group: groupOf(apiVersion), kind, name })),
    ];
    this.#kinds = kinds;
    // A declared kind also shows by its group alone, so that a misspelt kind is reported.
    const signs = [
      ...kinds.map(({ group, kind, name }) =>
        name && !group ? escapeRegExp(name) : `kind["': ]+${escapeRegExp(kind)}(List)?\\b`,
      ),
      ...declared.flatMap(({ group }) => (group ? [escapeRegExp(group)] : [])),
      ...resources.flatMap(({ recognizedBy = [] }) => recognizedBy.map((key) => `(^|")${escapeRegExp(key)}"?:`)),
    ];
    this.#signs = new RegExp([...new Set(signs)].join('|'), 'm');
  }

  isIn(text: string): boolean {
    return this.#signs.test(text);
  }

  /** A dump files its objects by group and plural, such as `core` and `nodes`. */
  isFiledUnder(folder: string, plural: string): boolean {
    return this.#kinds.some(
      ({ group, kind }) =>
        folder === (group || 'core') &&
        new RegExp(`^${escapeRegExp(kind).replace(/y$/, '[yi]')}e?s?$`, 'i').test(plural),
    );
  }

  /**
   * For YAML that a program wrote, which can be far over the limit for one file: parses only the documents and List
   * items that can matter, and returns the text of the others.
   */
  pickFrom(file: string, text: string): { documents: Document[]; others: string[] } {
    const isList = (document: string) => /^items:$/m.test(document);
    const documents: Document[] = [];
    const others: string[] = [];
    let line = 1;
    for (const document of text.split(/^(?=---$)/m)) {
      const hasItems = isList(document);
      for (const part of hasItems ? document.split(/^(?=[^\s#])/m) : [document]) {
        const firstLine = line;
        line += part.split('\n').length - 1;
        if (hasItems && !part.startsWith('- ')) continue;
        if (!this.isIn(part)) others.push(part);
        else
          documents.push(
            ...parseDocuments(`${file}, in the part from line ${firstLine}`, part).map((each) => ({
              ...each,
              file,
              firstLine,
            })),
          );
      }
    }
    return { documents, others };
  }
}
