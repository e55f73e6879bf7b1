/** Finds the files of a pack that nothing reads, because of their name or their folder. */
import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import type { Program } from '../../language/program.js';
import { listFiles, rootOf } from '../files.js';

/** Each is tried on a path from the top of a pack that has the folder `rules/`. */
const MISPLACED: [path: RegExp, advice: string][] = [
  [/^rules\/(?!templates\/).*\.(rul|rules|RULE|Rule|rul(e|es)?\.(txt|ya?ml))$/, 'end its name with `.rule`'],
  [/^rules\/.*([-_]tests?\.ya?ml|\.(tests|spec|cases)\.ya?ml|\.test\.yml)$/, 'end its name with `.test.yaml`'],
  [/^(rule\/)?[^/]+\.rule$/, 'move it into rules/'],
  [/^(tests?\/)?[^/]+\.test\.yaml$/, 'move it into rules/, beside its rule file'],
  [/^(template|rules\/templates)\//, 'move it into templates/, beside rules/'],
  [/^crd\//, 'move it into crds/'],
];

/** A pack can be the top of a large repository, so only these folders are looked into, and not their subfolders. */
const NEAR_RULES = ['.', 'rule', 'test', 'tests', 'template', 'crd'];

type Unread = { name: string; advice: string };

export function misplacedFiles(rulesFolder: string): Unread[] {
  const root = rootOf(rulesFolder);
  const isFlat = root === rulesFolder;
  const beside = NEAR_RULES.filter((folder) => statSync(join(root, folder), { throwIfNoEntry: false })?.isDirectory())
    .flatMap((folder) => readdirSync(join(root, folder)).map((name) => posix.join(folder, name)))
    .filter((path) => !basename(path).startsWith('.'));
  const paths = isFlat ? listFiles(root) : [...listFiles(rulesFolder).map((path) => `rules/${path}`), ...beside];
  // Without `rules/`, the rule files lie directly in the pack.
  const asInPack = (path: string) => (isFlat && !/^(templates?|crds?)\//.test(path) ? `rules/${path}` : path);
  return paths.flatMap((path) => {
    const advice = MISPLACED.find(([pattern]) => pattern.test(asInPack(path)))?.[1];
    return advice ? { name: join(root, path), advice } : [];
  });
}

/** A template counts as used if its folder is deployed, or if any template names it. */
export function unusedTemplates(own: Program['sources'], { sources, resources }: Program): Unread[] {
  const deployed = new Set(resources.flatMap(({ deploys }) => deploys.map(({ folder }) => folder)));
  return own.flatMap(({ name, template, origin }) => {
    if (template === undefined || origin === undefined || !/^[^_].*\.ya?ml$/.test(basename(template))) return [];
    const folder = dirname(template);
    if (deployed.has(folder) || sources.some((each) => each.template && each.text.includes(template))) return [];
    return {
      name,
      advice:
        folder === '.' ? 'move it into a folder that a rule deploys' : `add \`deploy "${folder}"\` to a rule file`,
    };
  });
}
