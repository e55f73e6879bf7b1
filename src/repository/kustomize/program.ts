/** Builds a staged kustomization with the kustomize or kubectl on the PATH. */
import { join } from 'node:path';
import { hashOf } from '../fields.js';
import { MissingProgram, run, scratchFolder, type Files, type Programs } from '../programs.js';

const BUILDERS = [
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
] as const;

/** Spelt out, so that no default of the user's lets the repository run a program or read a file of the machine's. */
const RESTRICTIONS = [
  '--enable-alpha-plugins=false',
  '--enable-helm=false',
  '--load-restrictor=LoadRestrictionsRootOnly',
];

export const kustomize = (programs: Programs, files: Files, folder: string): Promise<string> =>
  programs.job(hashOf([folder, ...files]), async () => {
    const path = join(scratchFolder(files), folder);
    for (const [program, verb] of BUILDERS) {
      const output = await run({ program, args: [verb, path, ...RESTRICTIONS], causeIn });
      if (output !== undefined) return output;
    }
    throw new MissingProgram(
      'neither kustomize nor kubectl is on the PATH',
      'install one of them, as https://kubectl.docs.kubernetes.io/installation/ describes',
    );
  });

/** kustomize quotes whole patches, objects and literals between brackets, and those can hold secrets. */
const causeIn = (stderr: string): string =>
  stderr
    .replace(/^(# Warning:|Warning:).*$/gm, '')
    .trim()
    .replace(/^(error: |E\d{4} .*? err=(<\s*|"))/i, '')
    .replace(/(?<![\w.])(map)?\[(?!no\w+\])[^]*|\{[^]*|\n[^]*/, '…');
