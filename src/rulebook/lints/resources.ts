/** Finds a `resource` statement that no real object would match. Its rules would pass their cases, and never fire. */
import type { StatementOf } from '../../../grammar/tree.js';
import { siteIn, type Located } from '../../language/check/blocks.js';
import type { Reporter } from '../../language/diagnostics.js';
import type { Resource } from '../../language/program.js';
import { nearest } from '../../values/spelling.js';
import type { ApiKind } from '../api-kinds.js';

type Fault = [property: string, message: string, advice: string];

const VERSION = /^v\d+((alpha|beta)\d+)?$/;
const GROUP = /^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$/;

export const versionsOf = ({ group, kind }: Resource, known: ApiKind[]): ApiKind[] =>
  known.filter((each) => each.group === group && each.kind === kind);

export function checkResource(
  { statement, block }: Located<StatementOf<'resource'>>,
  resource: Resource,
  known: ApiKind[],
  reporter: Reporter,
): void {
  const served = versionsOf(resource, known);
  const first = misspelt(resource) ?? (served.length === 0 ? unknown(resource, known) : undefined);
  for (const [property, message, advice] of first ? [first] : unlike(resource, served)) {
    const written = statement.properties.find(({ key }) => key.text === property)?.value;
    reporter.report(
      'bad-resource',
      siteIn(block, written ?? statement.name),
      message,
      advice,
      `${resource.name} ${property}`,
    );
  }
}

/** What is wrong for any kind. */
function misspelt({ group, versions, plural }: Resource): Fault | undefined {
  const apiVersion = [group, ...versions].find((each) => each.includes('/'));
  if (apiVersion) {
    const [groupPart, version] = apiVersion.split('/');
    const message = `\`${apiVersion}\` is an apiVersion, and its group and version are given apart here`;
    return [
      apiVersion === group ? 'group' : 'versions',
      message,
      `write \`group: "${groupPart}", versions: ["${version}"]\``,
    ];
  }
  if (group === 'core' || VERSION.test(group))
    return ['group', `no API group is named \`${group}\``, 'leave `group` out for a kind of the core group'];
  if (!GROUP.test(group))
    return ['group', `\`${group}\` cannot be an API group`, 'write it in lower case, as in the apiVersion'];
  const odd = versions.find((each) => !/^[a-z][-a-z0-9]*$/.test(each));
  if (odd !== undefined)
    return ['versions', `\`${odd}\` cannot be an API version`, 'write it as in the apiVersion, such as "v1"'];
  if (!/^[a-z][-a-z0-9]*$/.test(plural))
    return [
      'plural',
      `\`${plural}\` cannot be a plural`,
      'write it in lower case, as `kubectl api-resources` shows it',
    ];
  return undefined;
}

/** Of a kind that neither Kubernetes nor the pack's CRDs have. It may be another project's, so only a near miss is reported. */
function unknown({ group, kind }: Resource, known: ApiKind[]): Fault | undefined {
  const ofGroup = known.filter((each) => each.group === group);
  const isMeant = (each: ApiKind) => nearest(kind, [each.kind, each.plural]) !== undefined;
  const meant = ofGroup.find(isMeant) ?? ofGroup.find((each) => kind.endsWith(each.kind));
  const where = group ? `the group ${group}` : 'the core group';
  if (meant) return ['kind', `${where} has no kind \`${kind}\``, `write \`kind: "${meant.kind}"\``];
  // A CRD's group always holds a dot.
  const isClosed = !group.includes('.');
  const elsewhere = known.find(
    (each) => isMeant(each) && (isClosed || ofGroup.length > 0 || nearest(group, [each.group])),
  );
  if (elsewhere) {
    const advice = elsewhere.group ? `write \`group: "${elsewhere.group}"\`` : 'leave `group` out';
    return ['group', `${elsewhere.kind} is not in ${where}`, advice];
  }
  if (!/^[A-Z][A-Za-z0-9]*$/.test(kind))
    return ['kind', `\`${kind}\` is not a kind`, 'write it as in an object’s `kind`: singular, with a capital letter'];
  if (!isClosed) return undefined;
  return [
    'group',
    `Kubernetes has no kind \`${kind}\` in ${where}`,
    'for a custom resource, give the whole `group` of its CRD',
  ];
}

function unlike({ kind, versions, plural, namespaced, namespace }: Resource, served: ApiKind[]): Fault[] {
  const [real] = served;
  const faults: Fault[] = [];
  if (!(real?.namespaced ?? namespaced) && namespace !== undefined)
    faults.push(['namespace', `${kind} is not namespaced`, real ? 'remove `namespace`' : 'add `namespaced: true`']);
  if (!real) return faults;
  // The other versions may be those of an older or a newer cluster.
  if (!served.some(({ version }) => versions.includes(version)))
    faults.push([
      'versions',
      `${kind} is not served as ${versions.join(' or ')}`,
      `write \`versions: ["${real.version}"]\``,
    ]);
  if (plural !== real.plural)
    faults.push(['plural', `the plural of ${kind} is not \`${plural}\``, `write \`plural: "${real.plural}"\``]);
  if (namespaced !== real.namespaced)
    faults.push([
      'namespaced',
      `${kind} is ${real.namespaced ? '' : 'not '}namespaced`,
      `write \`namespaced: ${real.namespaced}\``,
    ]);
  return faults;
}
