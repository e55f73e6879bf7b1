/** The paths that a command is given. Files are read here, and folders in src/repository. */
import { statSync } from 'node:fs';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { readStdin, readText, shownPath } from './config-files.js';
import { parseDocuments, type Document } from './documents.js';

export const KUSTOMIZATION_FILES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
export const CHART_FILE = 'Chart.yaml';
export const EXTENSION = /\.(ya?ml|json)$/i;

export const isKustomizationFile = (path: string): boolean => KUSTOMIZATION_FILES.includes(basename(path));

/** Whether the file stands for its folder. */
export const isFolderFile = (path: string): boolean => isKustomizationFile(path) || basename(path) === CHART_FILE;

const isDirectory = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
export const isFolder = (path: string): boolean => path !== '-' && (isFolderFile(path) || isDirectory(path));

export const isWithin = (folder: string, path: string): boolean => relative(folder, path).split(sep)[0] !== '..';

/** The deepest folder that holds all the folders among the paths, or else all the files. */
export function baseOf(paths: readonly string[]): string {
  const named = paths.map((path) => (isFolderFile(path) ? dirname(path) : path));
  const folders = named.some(isDirectory) ? named.filter(isDirectory) : named.map((path) => dirname(path));
  let base = resolve(folders[0] ?? '.');
  while (!folders.every((folder) => isWithin(base, folder))) base = dirname(base);
  return base;
}

/** A unit's key. */
export const keyOf = (base: string, path: string): string[] => relative(base, path).split(sep).filter(Boolean);

export interface NamedFile {
  path: string;
  key: string[];
  documents: Document[];
}

/** The files among the paths. */
export async function readFiles(paths: readonly string[]): Promise<NamedFile[]> {
  const base = baseOf(paths);
  const files: NamedFile[] = [];
  for (const path of new Set(paths.filter((each) => !isFolder(each)))) {
    const documents = parseDocuments(shownPath(path), path === '-' ? await readStdin() : readText(path));
    files.push({ path: shownPath(path), key: keyOf(base, path.replace(EXTENSION, '')), documents });
  }
  return files;
}

/** Whether a cluster's path ends with this name, its extension aside. */
export const isNamed = (path: string, name: string): boolean =>
  [path, path.replace(/\.\w+$/, '')].some((each) => `/${each}`.endsWith(`/${name}`));
