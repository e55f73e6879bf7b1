/** The flags for repositories and charts. */
import { join, relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { gitTopOf } from '../input/git-top.js';
import type { Annotation } from '../report/annotation.js';
import { repeatable } from './options.js';

export interface RepositoryOptions {
  chart?: string;
  charts?: string[];
  offline?: boolean;
  exclude?: string[];
}

export const addRepositoryOptions = (command: Command): Command =>
  command
    .option('--chart <path>', 'the named files are values for this Helm chart')
    .addOption(repeatable('--charts <dir>', 'look here first for charts, as NAME-VERSION.tgz or NAME-VERSION'))
    .option('--offline', 'fetch no chart')
    .addOption(repeatable('--exclude <glob>', 'do not read these paths'));

/** A code host knows a file by its path from the top of the repository. A file of `ref` has that path already. */
export function fromRepositoryTop(annotations: Annotation[], ref?: string): Annotation[] {
  return annotations.map((annotation) => {
    const { file } = annotation;
    if (ref !== undefined && file.startsWith(`${ref}:`)) return { ...annotation, file: file.slice(ref.length + 1) };
    // A submodule has its own top folder, but the code host uses paths from the outer repository.
    const own = gitTopOf(resolve());
    const top = own && !relative(own, file).startsWith('..') ? own : gitTopOf(resolve(join(file, '..')));
    return top && file !== '<stdin>' ? { ...annotation, file: relative(top, file) || '.' } : annotation;
  });
}
