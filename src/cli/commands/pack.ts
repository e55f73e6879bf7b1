import { basename, relative, resolve, sep } from 'node:path';
import type { Command } from 'commander';
import { stringify } from 'yaml';
import { drawDiagnostics } from '../../report/rule-diagnostics.js';
import { CONFIG_MAP_BYTES } from '../../kube/objects.js';
import { readFolder, rulesFolderOf } from '../../rulebook/files.js';
import { lintRules } from '../../rulebook/load.js';
import { keyFor, PACK_LABEL } from '../../rulebook/rule-pack.js';
import { examples, EXIT, rulesOption } from '../options.js';
import { stderr, stdout } from '../output.js';

interface Flags {
  name?: string;
  namespace: string;
  rules?: string[];
}

export function define(command: Command): void {
  command
    .description('lint a folder of rules and templates, and print it as a ConfigMap that the operator loads')
    .argument('<dir>', 'a folder that holds rules/, and templates/ if it deploys anything')
    .option('--name <name>', 'the ConfigMap’s name; by default rules-FOLDER')
    .option('--namespace <namespace>', 'the operator’s namespace', 'openshift-network-operator')
    .addOption(rulesOption())
    .addHelpText('after', examples('netrule pack my-site | kubectl apply --server-side -f -'))
    .action(pack);
}

async function pack(folder: string, { name, namespace, rules = [] }: Flags): Promise<void> {
  const { program, diagnostics } = await lintRules({ extra: [...rules, folder] });
  if (diagnostics.length > 0) stderr.write(drawDiagnostics(diagnostics, stderr.colour));
  if (!program) {
    process.exitCode = EXIT.findings;
    return;
  }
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
  name ??= `rules-${basename(resolve(folder))}`
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/-$/, '');
  const configMap = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, namespace, labels: { [PACK_LABEL]: 'true' } },
    data: Object.fromEntries(entries),
  };
  stdout.write(stringify(configMap, { version: '1.1', lineWidth: 0 }));
}
