/** `netrule new`: starts a pack that guards one more kind. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import camelCase from 'lodash/camelCase.js';
import uniq from 'lodash/uniq.js';
import upperFirst from 'lodash/upperFirst.js';
import { stringify } from 'yaml';
import { apiVersionsOf } from '../../engine/rules.js';
import { reading } from '../../input/config-files.js';
import { parseDocuments } from '../../input/documents.js';
import { decode } from '../../input/text.js';
import { kindsOfCrd, kubernetesKinds, type ApiKind } from '../../rulebook/api-kinds.js';
import { loadRules } from '../../rulebook/load.js';
import { starterFiles } from '../../rulebook/starter.js';
import { groupOf } from '../../values/api-version.js';
import { printable } from '../../values/display.js';
import type { JsonObject } from '../../values/json.js';
import { nearest } from '../../values/spelling.js';
import { contextOption, examples } from '../options.js';
import { stdout } from '../output.js';

interface Flags {
  crd?: string;
  kind?: string;
  freeze?: string;
  context?: string;
}

export function define(command: Command): void {
  command
    .description('start a pack that guards a kind, with its fields, one rule and its cases')
    .argument('<dir>', 'the pack’s folder; no file in it is overwritten')
    .option('--crd <file>', 'a file that holds the CRD; without it, the cluster is asked for the CRD of --kind')
    .option('--kind <kind>', 'such as Subnet or subnets.kubeovn.io')
    .option('--freeze <path>', 'the field that the first rule freezes')
    .addOption(contextOption())
    .addHelpText(
      'after',
      examples(
        'netrule new kube-ovn --kind Subnet --freeze spec.cidrBlock',
        'netrule new kube-ovn --crd subnet-crd.yaml',
      ),
    )
    .action(start);
}

const fullNameOf = ({ plural, group }: ApiKind) => [plural, group].filter(Boolean).join('.');
const namesOf = (each: ApiKind) => [each.kind, each.plural, `${each.kind}.${each.group}`, fullNameOf(each)];
const isNamed = (each: ApiKind, name: string) => namesOf(each).some((own) => own.toLowerCase() === name.toLowerCase());

async function readCrds({ crd, kind, context }: Flags): Promise<JsonObject[]> {
  if (crd !== undefined)
    return parseDocuments(
      crd,
      decode(
        crd,
        reading(crd, () => readFileSync(crd)),
      ),
    ).map(({ value }) => value);
  if (kind === undefined) throw new Error('name the kind with --kind, or give its CRD with --crd');
  if (kubernetesKinds().some((each) => isNamed(each, kind))) return [];
  const client = await (await import('../../kube/client.js')).connect({ context });
  try {
    const crds = await client.list({ apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' });
    return crds as unknown as JsonObject[];
  } finally {
    client.close();
  }
}

/** The versions of the one kind that is meant. */
function choose(known: ApiKind[], { kind, crd }: Flags): ApiKind[] {
  const chosen = known.filter((each) => kind === undefined || isNamed(each, kind));
  const names = uniq(chosen.map(fullNameOf));
  if (names.length > 1) throw new Error(`choose one with --kind: ${names.join(', ')}`);
  if (names.length === 1) return chosen;
  const meant = kind && nearest(kind, known.flatMap(namesOf));
  throw new Error(
    `${crd ?? 'the cluster'} has no CRD${kind ? ` for ${kind}` : ''}${meant ? `; did you mean ${meant}?` : ''}`,
  );
}

async function start(folder: string, flags: Flags): Promise<void> {
  const crds = await readCrds(flags);
  const versions = choose([...crds.flatMap(kindsOfCrd), ...(flags.crd === undefined ? kubernetesKinds() : [])], flags);
  const { group, kind } = versions[0]!;
  const rules = await loadRules();
  const declared = rules.program.resources.find(
    (each) => each.guarded && !each.singleton && each.kind === kind && apiVersionsOf(each).map(groupOf).includes(group),
  );
  if (declared)
    throw new Error(
      `${kind} is guarded already; add rules to it in a file that starts with \`ruleset NAME for ${declared.name}\``,
    );

  // With its group in its name, it does not clash with a kind that a later release guards.
  const files = starterFiles(versions, `${upperFirst(camelCase(group.split('.')[0] || 'core'))}${kind}`, flags.freeze);
  const crd = crds.find((each) => kindsOfCrd(each).some((version) => fullNameOf(version) === fullNameOf(versions[0]!)));
  if (crd) {
    const copy = {
      apiVersion: crd.apiVersion,
      kind: crd.kind,
      metadata: { name: fullNameOf(versions[0]!) },
      spec: crd.spec,
    };
    files[`crds/${kind.toLowerCase()}.yaml`] = stringify(copy);
  }
  const entries = Object.entries(files).map(([path, text]) => [join(folder, path), text] as const);
  const [taken] = entries.find(([path]) => existsSync(path)) ?? [];
  if (taken) throw new Error(`${taken} exists already, so nothing was written`);
  for (const [path, text] of entries) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    stdout.write(`wrote ${printable(path)}\n`);
  }
  stdout.write(`Edit the rule, and then run: netrule lint ${printable(folder)} && netrule test ${printable(folder)}\n`);
}
