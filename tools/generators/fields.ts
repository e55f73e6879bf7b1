/** The field reference, from the checked built-in rules. */
import { basename, dirname } from 'node:path';
import sortBy from 'lodash/sortBy.js';
import { Rules } from '../../src/engine/rules.js';
import { programOf } from '../../src/language/compile.js';
import type { Resource } from '../../src/language/program.js';
import { fieldsOf, formatPattern, formatType, type Field, type Pattern } from '../../src/language/types.js';
import { code, referenceOf } from '../../src/report/field-reference.js';
import { readBuiltIn } from '../../src/rulebook/files.js';

const INTRODUCTION = `# Fields

\`npm run generate\` writes this page from the rule files. The
[guarded providers](guarded-providers.md) come first.

- **Default** is what an omitted field gets, in the [rule language](language.md). A provider's defaults apply
  only when that provider is chosen.
- **Carried** means that an omitted field keeps its applied value, so that the default is for new clusters only.
- **Change** is what may happen on a running cluster: \`free\`, \`may warn\`, \`frozen\`, or guarded by the rules that are named.`;

/** Config files have no kind by which a reader would look for them. */
const FILE_TITLES: Record<string, string> = {
  InstallConfig: 'install-config.yaml',
  K3sConfig: 'config.yaml of k3s and RKE2',
  TalhelperConfig: 'talconfig.yaml',
  TalosConfig: 'Talos machine config',
  TalosLink: 'Talos link documents',
  TalosNetwork: 'Talos KubeNetworkConfig',
  TalosProxy: 'Talos KubeProxyConfig',
};

/** The operator makes the input of these resources itself, so nobody writes their fields. */
const isInternal = ({ name, group, recognizedBy }: Resource) =>
  !(name in FILE_TITLES) && (group === 'netrule.io' || recognizedBy !== undefined);

/** Most readers come for one of these providers. The others follow, by the name of their folder of rules. */
const FIRST = ['cilium', 'calico', 'flannel', 'metallb'];

const row = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
const prose = (text = '') => text.replaceAll('<', '&lt;');

function section(rules: Rules, resource: Resource): string {
  const { name, kind, group, doc, schema, record, recognizedBy, guarded, root, singleton } = resource;
  const hasPast = record !== undefined || guarded;
  const describe = ([pattern, { type, optional, alias, site, doc }]: [Pattern, Field]) => {
    const { defaults, carried, change } = referenceOf(rules.program, resource, pattern);
    const { file } = rules.locate(site!);
    return row([
      code(formatPattern(pattern, root).slice(recognizedBy ? 'spec.'.length : 0)),
      code(formatType(type)),
      defaults || (optional ? '' : 'required'),
      ...(record ? [carried ? 'yes' : 'no'] : []),
      ...(hasPast ? [change] : []),
      `[${file.slice('rules/'.length)}](../${file})`,
      prose(doc) + (alias ? ` Also read as ${code(alias)}.` : ''),
    ]);
  };
  const heads = [
    'Field',
    'Type',
    'Default',
    ...(record ? ['Carried'] : []),
    ...(hasPast ? ['Change'] : []),
    'Rule file',
    'Description',
  ];
  const declared = [...fieldsOf(schema)].filter(([, { site }]) => site);
  const table = [
    row(heads),
    row(heads.map(() => '---')),
    ...sortBy(declared, ([pattern]) => pattern.join(' ')).map(describe),
  ];
  const unrecorded = resource.readOnly
    ? ' netrule reads it for other rules, and gives it no verdict.'
    : guarded
      ? ' It is [guarded](guard.md): others deploy it.'
      : record
        ? ''
        : ' It has no applied record, so nothing is carried and no change is judged here.';
  const title =
    FILE_TITLES[name] ?? [kind, group].filter(Boolean).join('.') + (guarded && singleton ? ` ${singleton}` : '');
  return `## ${title}\n\n${prose(doc)}${unrecorded} Your own rules reach it with ${code(`for ${name}`)}.\n\n${table.join('\n')}`;
}

export function fields(): Record<string, string> {
  const rules = new Rules(programOf(readBuiltIn()));
  const providerOf = ({ guarded, site }: Resource) => (guarded ? basename(dirname(rules.locate(site).file)) : '');
  const sorted = sortBy(
    rules.program.resources.filter((each) => !isInternal(each)),
    ({ guarded, readOnly }) => (guarded ? 0 : readOnly ? 1 : 2),
    (each) => (FIRST.includes(providerOf(each)) ? FIRST.indexOf(providerOf(each)) : FIRST.length),
    providerOf,
    ({ fills }) => -fills.length,
  );
  return { 'docs/fields.md': `${[INTRODUCTION, ...sorted.map((each) => section(rules, each))].join('\n\n')}\n` };
}
