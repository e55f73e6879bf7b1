/** The rules that an author works on: one folder, among the others that it is checked with. */
import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import memoize from 'lodash/memoize.js';
import { parseDocuments } from '../input/documents.js';
import { decode } from '../input/text.js';
import type { Compiled } from '../language/compile.js';
import { type Diagnostic, diagnose } from '../language/diagnostics.js';
import type { CheckedModules } from '../language/modules.js';
import type { SourceFile } from '../language/source.js';
import { kindsOfCrd, type ApiKind } from './api-kinds.js';
import { isBuiltIn, listFiles, PACKAGE_ROOT, readBuiltIn, readFolder, rootOf, rulesFolderOf } from './files.js';
import { lintFiles } from './lint.js';
import { misplacedFiles, unusedTemplates } from './lints/layout.js';
import { readExtra } from './load.js';
import { rulesetIn } from './rule-pack.js';
import { readStored } from './stored-program.js';

export interface Workspace {
  files: SourceFile[];
  /** Those of the folder itself. */
  own: SourceFile[];
  /** Where its rule files are on disk. */
  rulesFolder: string;
  /** What the names of its files are relative to, unless they are paths as they stand. */
  base?: string;
  /** The built-in rules as the build checked them, if `files` start with those. */
  stored?: CheckedModules;
}

/** Read from the text, so that a copy with a syntax error is still known for a copy. */
const declarationsIn = (files: SourceFile[]) =>
  files.flatMap(({ text }) => {
    const ruleset = rulesetIn(text);
    return [...text.matchAll(/^resource\s+(\w+)/gm)].map(([, resource]) => `${ruleset} ${resource}`);
  });

/** If a folder declares a built-in resource in the same ruleset, it is a copy of the built-in rules, and replaces them. */
export function openWorkspace(folder: string | undefined, extra: readonly string[] = []): Workspace {
  const stored = readStored();
  const builtIn = stored?.program.sources ?? readBuiltIn();
  if (folder === undefined || isBuiltIn(folder)) {
    const files = [...builtIn, ...readExtra(extra)];
    return { files, own: builtIn, rulesFolder: rulesFolderOf(PACKAGE_ROOT), base: PACKAGE_ROOT, stored };
  }
  const root = rootOf(folder);
  const own = readFolder(root);
  const isCopy = declarationsIn(own).some((each) => declarationsIn(builtIn).includes(each));
  const asBuiltIn = own.map((file) => ({ ...file, origin: undefined }));
  return {
    files: isCopy ? [...readExtra(extra, root), ...asBuiltIn] : [...builtIn, ...readExtra(extra, root), ...own],
    own: isCopy ? asBuiltIn : own,
    rulesFolder: rulesFolderOf(root),
    stored: isCopy ? undefined : stored,
  };
}

/** A CRD can be large, and an editor asks on each keystroke. */
const kindsIn = memoize((text: string, name: string) =>
  parseDocuments(name, text).flatMap(({ value }) => kindsOfCrd(value)),
);

/** The files in a pack's `crds/`, each with the kinds that it defines. */
function crdsOf({ rulesFolder }: Workspace): { name: string; kinds: ApiKind[] }[] {
  const folder = join(basename(rulesFolder) === 'rules' ? dirname(rulesFolder) : rulesFolder, 'crds');
  return listFiles(folder)
    .filter((path) => /\.(ya?ml|json)$/.test(path))
    .map((path) => join(folder, path))
    .map((name) => ({ name, kinds: kindsIn(decode(name, readFileSync(name)), name) }));
}

const unread = (name: string, advice: string) =>
  diagnose([{ name, text: '' }], 'no-effect', [0, 0, 1], 'this file is not read', advice);

export const misplacedIn = ({ rulesFolder }: Workspace): Diagnostic[] =>
  misplacedFiles(rulesFolder).map(({ name, advice }) => unread(name, advice));

/** The built-in rules are checked again only if they are the folder that is linted. */
export function lintWorkspace(workspace: Workspace): Compiled {
  const { files, own, stored } = workspace;
  const crds = crdsOf(workspace);
  const base = own.every(({ origin }) => origin !== undefined) ? stored : undefined;
  const compiled = lintFiles(
    files,
    base,
    crds.flatMap(({ kinds }) => kinds),
  );
  const diagnostics = [
    ...compiled.diagnostics,
    ...misplacedIn(workspace),
    ...(compiled.program ? unusedTemplates(own, compiled.program) : []).map(({ name, advice }) => unread(name, advice)),
    ...crds.flatMap(({ name, kinds }) =>
      kinds.length > 0 ? [] : unread(name, 'only a CustomResourceDefinition counts here'),
    ),
  ];
  return { ...compiled, diagnostics };
}
