import { basename, relative, resolve, sep } from 'node:path';
import type { Command } from 'commander';
import { toManifestYaml } from '../../report/manifest-yaml.js';
import { rightsFor, rightsToWatch } from '../../change/rights.js';
import type { Program } from '../../language/program.js';
import type { Site, SourceFile } from '../../language/source.js';
import type { Manifest } from '../../render/manifest.js';
import { drawDiagnostics } from '../../report/rule-diagnostics.js';
import { CONFIG_MAP_BYTES } from '../../kube/objects.js';
import { readFolder, rulesFolderOf } from '../../rulebook/files.js';
import { documentsOf, jsonOf } from '../../rulebook/lints/sketch.js';
import { keyFor, PACK_LABEL } from '../../rulebook/rule-pack.js';
import { lintWorkspace, openWorkspace } from '../../rulebook/workspace.js';
import { granted, mergeRules, type PolicyRule } from '../../values/rbac.js';
import { examples, EXIT, rulesOption } from '../options.js';
import { stderr, stdout } from '../output.js';

interface Flags {
  name?: string;
  namespace: string;
  rules?: string[];
  rbac?: boolean;
}

export function define(command: Command): void {
  command
    .description('lint a folder of rules and templates, and print it as a ConfigMap that the operator loads')
    .argument('<dir>', 'a folder that holds rules/, and templates/ if it deploys anything')
    .option('--name <name>', 'the ConfigMap’s name; by default rules-FOLDER')
    .option('--namespace <namespace>', 'the operator’s namespace', 'openshift-network-operator')
    .option('--rbac', 'print the ClusterRole and binding that the operator needs for the pack’s objects instead')
    .addOption(rulesOption())
    .addHelpText(
      'after',
      examples(
        'netrule pack my-site | kubectl apply --server-side -f -',
        'netrule pack my-site --rbac > my-site-rbac.yaml',
      ),
    )
    .action(pack);
}

function pack(folder: string, { name = defaultPackName(folder), namespace, rules, rbac }: Flags): void {
  const workspace = openWorkspace(folder, rules);
  const { program, diagnostics } = lintWorkspace(workspace);
  if (diagnostics.length > 0) stderr.write(drawDiagnostics(diagnostics, stderr.colour));
  if (!program) {
    process.exitCode = EXIT.findings;
    return;
  }
  const metadata = { name, namespace, labels: { [PACK_LABEL]: 'true' } };
  const objects = rbac
    ? granted(`netrule-${name}`, namespace, 'ClusterRole', rightsOfPack(program, workspace.own))
    : [{ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: dataOf(folder) }];
  stdout.write(toManifestYaml(objects).replace(/^---\n/, ''));
}

/** What it takes to deploy the pack's objects on any branch of its templates, and to watch the kinds that it guards. */
function rightsOfPack({ resources, sources, definitions }: Program, own: SourceFile[]): PolicyRule[] {
  const isOwn = ({ site }: { site: Site }) => own.some(({ name }) => name === sources[site[0]]!.name);
  const deploys = resources.flatMap((each) => each.deploys).filter((each) => isOwn(each) && !each.patch);
  const objects = deploys.flatMap((each) => documentsOf(each, definitions)).map(jsonOf) as Manifest[];
  const named = objects.filter((each) => typeof each?.apiVersion === 'string' && typeof each.kind === 'string');
  const rights = [
    ...rightsFor(named),
    ...resources.filter((each) => each.guarded && isOwn(each)).flatMap(rightsToWatch),
  ];
  const isLiteral = ({ apiGroups, resources, verbs, resourceNames = [] }: Partial<PolicyRule>) =>
    [apiGroups, resources, verbs, resourceNames].flat().every((word) => typeof word === 'string');
  const literal = rights.filter((each) => each && isLiteral(each));
  if (named.length < objects.length || literal.length < rights.length)
    stderr.write(
      'warning: some kinds or role rules are computed, or name no resource; add the rights for those by hand\n',
    );
  return mergeRules(literal);
}

const defaultPackName = (folder: string) =>
  `rules-${basename(resolve(folder))}`
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/-$/, '');

function dataOf(folder: string): Record<string, string> {
  const entries = readFolder(folder).map((file) => {
    const path = file.template
      ? `templates/${file.template}`
      : `rules/${relative(rulesFolderOf(folder), file.name).replaceAll(sep, '/')}`;
    const key = keyFor(path);
    if (!key)
      throw new Error(
        `${file.name} cannot be packed: its path may hold only letters, digits, dots, underscores and single dashes`,
      );
    return [key, file.text] as const;
  });
  if (Buffer.byteLength(entries.flat().join('')) > CONFIG_MAP_BYTES)
    throw new Error(`${folder} does not fit the 1 MiB of a ConfigMap; split it into several packs`);
  return Object.fromEntries(entries);
}
