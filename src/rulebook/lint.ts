/** All that `lint` finds: the checker's diagnostics, and the warnings that take a checked program. Loading needs none of these. */
import { Rules } from '../engine/rules.js';
import { checkedResources, compile, type Compiled } from '../language/compile.js';
import { Reporter } from '../language/diagnostics.js';
import { checkTemplateSyntax } from '../language/lints/foreign-syntax.js';
import type { CheckedModules } from '../language/modules.js';
import type { Program } from '../language/program.js';
import type { SourceFile } from '../language/source.js';
import { checkDefaults } from './lints/defaults.js';
import { ObjectLint } from './lints/objects.js';

/** `files` start with those of `base`, if it is given. Warnings are then about the other files only. */
export function lintFiles(files: readonly SourceFile[], base?: CheckedModules): Compiled {
  const compiled = compile(files, base);
  const { program, draft } = compiled;
  if (!program || !draft) return compiled;
  const first = base?.program.sources.length ?? 0;
  const reporter = new Reporter(program.sources);
  const [rules, objects] = [new Rules(program), new ObjectLint(reporter)];
  const checked = checkedResources(draft.checker);
  for (const resource of checked) {
    checkDefaults(rules, resource, reporter);
    for (const deploy of resource.deploys.filter(({ site }) => site[0] >= first)) objects.check(deploy, resource);
  }
  const templates = [...files.entries()].filter(([at, { template }]) => at >= first && template !== undefined);
  checkTemplateSyntax(templates, program.resources, reporter);
  checkFacts({ ...program, resources: checked }, reporter);
  return { ...compiled, diagnostics: [...compiled.diagnostics, ...reporter.diagnostics] };
}

/** The operator observes only the built-in facts. */
function checkFacts({ facts, resources, sources }: Program, reporter: Reporter): void {
  const supplied = new Set(resources.flatMap(({ supplies }) => supplies.map(({ name }) => name)));
  for (const { name, site } of facts.filter(
    (fact) => sources[fact.site[0]]!.origin !== undefined && !supplied.has(fact.name),
  ))
    reporter.report(
      'no-effect',
      site,
      `nothing supplies the fact \`${name}\`, so a cluster never has it`,
      'add a `supply` for it, or make it a field',
    );
}
