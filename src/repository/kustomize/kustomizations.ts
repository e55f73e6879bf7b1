/** Reads what kustomizations refer to. Only kustomize itself says what they build: see kustomize.ts. */
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import memoize from 'lodash/memoize.js';
import { isObject, type Json } from '../../values/json.js';
import { readText, type Disk } from '../../input/config-files.js';
import { parseDocuments, type Document } from '../../input/documents.js';

const NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** The keys that can name a folder, in the order in which kustomize applies them. */
const INCLUDING = ['resources', 'bases', 'generators', 'components', 'transformers', 'validators'];

export const isKustomizationFile = (path: string): boolean => NAMES.includes(basename(path));

export interface Kustomization {
  file: string;
  /** Undefined if the file is empty. */
  document?: Document;
  /** The local kustomizations that it includes. */
  folders: string[];
  /** The local files that it names: its resources first. */
  files: string[];
}

const textsIn = (value: Json | undefined): string[] =>
  typeof value === 'string'
    ? [value]
    : isObject(value) || Array.isArray(value)
      ? Object.values(value).flatMap(textsIn)
      : [];

export class Kustomizations {
  constructor(readonly disk: Disk) {}

  /** Hundreds of overlays share one base, so each file is parsed once. */
  readonly documentsIn = memoize((file: string) => parseDocuments(this.disk.shown(file), readText(this.disk, file)));

  readonly in = memoize((folder: string): Kustomization => {
    const file = this.#fileIn(folder)!;
    const [document] = this.documentsIn(file);
    // A generator's file can be written as KEY=PATH.
    const paths = (value: Json | undefined) =>
      textsIn(value).map((text) => join(folder, text.replace(/^[^=]*=/, ''), '.'));
    const included = INCLUDING.flatMap((key) => paths(document?.value[key]));
    return {
      file,
      document,
      folders: included.filter((path) => this.#fileIn(path)),
      files: [...new Set([...included, ...paths(document?.value)])].filter((path) => this.#isFile(path)),
    };
  });

  /** Of these folders, the ones that no other uses. A component is never built by itself. */
  overlaysAmong(folders: readonly string[]): string[] {
    const used = new Set(folders.flatMap((folder) => this.reachedFrom(folder).slice(0, -1)));
    return folders.filter((folder) => !used.has(folder) && this.in(folder).document?.value.kind !== 'Component');
  }

  /** The folders that a kustomization is built from, in order. Its own is the last. */
  reachedFrom(folder: string, seen = new Set<string>()): string[] {
    if (seen.has(folder)) return [];
    seen.add(folder);
    return [...this.in(folder).folders.flatMap((each) => this.reachedFrom(each, seen)), folder];
  }

  #fileIn(folder: string): string | undefined {
    return NAMES.map((name) => join(folder, name)).find((file) => this.#isFile(file));
  }

  /** `existsSync` also takes a text that could be no path, such as an inline patch. */
  #isFile(path: string): boolean {
    return existsSync(this.disk.real(path)) && statSync(this.disk.real(path)).isFile();
  }
}

export const foldersOfKustomizations = (files: readonly string[]): string[] => [
  ...new Set(files.filter(isKustomizationFile).map((file) => dirname(file))),
];
