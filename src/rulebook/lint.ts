/** All that `lint` finds: the checker's diagnostics, and the warnings that take a checked program. Loading needs none of these. */
import { Rules } from '../engine/rules.js';
import type { Checker } from '../language/check/checker.js';
import { checkedResources, compile, statementsOf, type Compiled } from '../language/compile.js';
import { Reporter, type Diagnostic } from '../language/diagnostics.js';
import { checkTemplateSyntax } from '../language/lints/foreign-syntax.js';
import type { CheckedModules } from '../language/modules.js';
import { isForeign, type Program, type Resource } from '../language/program.js';
import type { SourceFile } from '../language/source.js';
import { kubernetesKinds, type ApiKind } from './api-kinds.js';
import { checkDefaults } from './lints/defaults.js';
import { FieldPathLint } from './lints/field-paths.js';
import { ObjectLint } from './lints/objects.js';
import { checkResource, versionsOf } from './lints/resources.js';
import { checkRoles } from './lints/roles.js';
import { documentsOf } from './lints/sketch.js';
import { checkWorkloadNames } from './lints/workloads.js';

/** `files` start with those of `base`, if it is given. Warnings are then about the other files only. */
export function lintFiles(files: readonly SourceFile[], base?: CheckedModules, crds: ApiKind[] = []): Compiled {
  const compiled = compile(files, base);
  const { program, draft } = compiled;
  if (!draft) return compiled;
  const first = base?.program.sources.length ?? 0;
  // A pack's CRD may be of another release than the built-in rules are written for.
  const isLinted = ({ file }: Diagnostic) => files.findLastIndex(({ name }) => name === file) >= first;
  const ofKinds = checkKinds(draft.checker, [...crds, ...kubernetesKinds()]).filter(isLinted);
  // A field that is declared unlike the real one is often the cause of the errors, so it comes first.
  if (!program) return { ...compiled, diagnostics: [...ofKinds.filter(isOnField), ...compiled.diagnostics] };
  const reporter = new Reporter(program.sources);
  const [rules, objects] = [new Rules(program), new ObjectLint(reporter)];
  const checked = checkedResources(draft.checker);
  const rendered = checked.flatMap((resource) => {
    checkDefaults(rules, resource, reporter);
    return resource.deploys.filter(draft.checker.outline.isNew).flatMap((deploy) => {
      const documents = documentsOf(deploy, program.definitions);
      objects.check(deploy, documents, resource);
      return documents;
    });
  });
  checkWorkloadNames(draft.checker.outline, rendered, reporter);
  const templates = [...files.entries()].filter(([at, { template }]) => at >= first && template !== undefined);
  checkTemplateSyntax(templates, program.resources, reporter);
  checkFacts({ ...program, resources: checked }, reporter);
  checkRoles(program.resources, draft.checker.outline.isNew, reporter);
  return { ...compiled, diagnostics: [...compiled.diagnostics, ...reporter.diagnostics, ...ofKinds] };
}

const isOnField = ({ text }: Diagnostic) => /^\s*field /.test(text);

/** Compares what rules say of other programs' kinds with what the API server knows of them. */
function checkKinds(checker: Checker, known: ApiKind[]): Diagnostic[] {
  const reporter = new Reporter(checker.reporter.sources);
  for (const located of statementsOf(checker, 'resource')) {
    const resource = checker.resources.get(located.statement.name.text)!;
    if (isServedByOthers(resource)) checkResource(located, resource, known, reporter);
  }
  for (const resource of checkedResources(checker).filter(isServedByOthers)) {
    const blocks = checker.outline.blocks.filter((block) => block.resource === resource.name);
    new FieldPathLint(resource, blocks, reporter).check(versionsOf(resource, known).map(({ schema }) => schema));
  }
  return reporter.diagnostics;
}

const isServedByOthers = (resource: Resource) => isForeign(resource) && !resource.bare;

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
