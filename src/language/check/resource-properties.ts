/** A `resource` statement, and the properties that it may have. */
import { literalText, type Expr, type StatementOf } from '../../../grammar/tree.js';
import { guessPlural } from '../../values/api-version.js';
import type { Json } from '../../values/json.js';
import type { Reporter } from '../diagnostics.js';
import type { Resource, ResourceInfo } from '../program.js';
import { reportRepeats } from './declarations.js';
import { siteIn, type Located } from './blocks.js';

const PROPERTIES = new Map<string, 'string' | 'bool' | 'list' | 'object'>([
  ...['kind', 'group', 'plural', 'singleton', 'record', 'namespace', 'root'].map((name) => [name, 'string'] as const),
  ...['namespaced', 'status', 'crd', 'guarded'].map((name) => [name, 'bool'] as const),
  ...['versions', 'recognizedBy', 'fragmentWithout', 'alsoServedAs'].map((name) => [name, 'list'] as const),
  ...['charts', 'providerGroups'].map((name) => [name, 'list'] as const),
  ...['readOnly', 'filesOnly', 'bare', 'placeholders'].map((name) => [name, 'bool'] as const),
  ...['annotations', 'markedBy', 'files', 'under'].map((name) => [name, 'list'] as const),
  ['standalone', 'object'],
]);
/** The properties that go only with one of these others. */
const NEEDS: Record<string, string[]> = {
  ...Object.fromEntries(
    ['namespace', 'root', 'alsoServedAs', 'markedBy'].map((name) => [name, ['guarded', 'readOnly']]),
  ),
  ...{ standalone: ['guarded'], bare: ['guarded'], placeholders: ['guarded'], files: ['bare'] },
  ...{ under: ['bare'], annotations: ['readOnly'], filesOnly: ['readOnly'] },
};
const MANAGING = ['record', 'recognizedBy', 'fragmentWithout', 'crd'];
const EXCLUDES: Record<string, string[]> = { guarded: [...MANAGING, 'readOnly'], readOnly: MANAGING };
/** A bare file is judged inside an object of this made-up API. */
const OF_FILES = { group: 'netrule.io', versions: ['file'] };
const EXAMPLES = {
  string: 'it in double quotes',
  bool: '`true` or `false`, without quotes',
  list: '`["…"]`, with each item in quotes',
  object: '`{key: "…", group: "…", kind: "…"}`',
};
const STANDALONE_KEYS = ['group', 'key', 'kind'];

function literalOf(expr: Expr, kind: Expr['kind']): Json | undefined {
  if (expr.kind !== kind) return undefined;
  if (expr.kind === 'bool') return expr.value;
  if (expr.kind === 'string') return literalText(expr);
  if (expr.kind === 'object') {
    const entries = expr.entries.map(({ key, value }) => [key.text, literalText(value)] as const);
    const given = entries.flatMap(([key, text]) => (text === undefined ? [] : key));
    return given.sort().join() === STANDALONE_KEYS.join() ? Object.fromEntries(entries) : undefined;
  }
  const items = expr.kind === 'list' ? expr.items.map((item) => literalOf(item, 'string')) : [];
  return items.every((item) => item !== undefined) ? items : undefined;
}

export function declareResource(
  { statement, block, doc }: Located<StatementOf<'resource'>>,
  reporter: Reporter,
): Resource {
  const name = statement.name.text;
  const site = siteIn(block, statement.name);
  const written: Record<string, Json> = {};
  const before = reporter.errors;
  reportRepeats(
    statement.properties.map(({ key }) => key),
    block.source,
    reporter,
  );
  for (const { key, value } of statement.properties) {
    const kind = PROPERTIES.get(key.text);
    const literal = kind && literalOf(value, kind);
    const known = [...PROPERTIES.keys()];
    if (literal !== undefined) written[key.text] = literal;
    else if (!kind)
      reporter.unknown(
        'unknown-name',
        siteIn(block, key),
        'property',
        key.text,
        known,
        key.text === 'apiVersion'
          ? 'write its two parts as `group: "…", versions: ["…"]`'
          : `a resource has: ${known.join(', ')}`,
      );
    else
      reporter.report(
        'type-mismatch',
        siteIn(block, value),
        `\`${key.text}\` must be a literal ${kind}`,
        `write ${EXAMPLES[kind]}`,
      );
  }
  for (const { key } of statement.properties) {
    const misplaced = (message: string, advice: string) =>
      reporter.report('misplaced', siteIn(block, key), message, advice);
    const excluding = Object.keys(EXCLUDES).find((other) => written[other] && EXCLUDES[other]!.includes(key.text));
    const needed = PROPERTIES.has(key.text) ? NEEDS[key.text] : undefined;
    if (excluding) misplaced(`a ${excluding} resource has no \`${key.text}\``, 'remove it');
    else if (needed?.some((other) => written[other]) === false)
      misplaced(`only a ${needed[0]} resource has \`${key.text}\``, `remove it, or add \`${needed[0]}: true\``);
  }
  if (written.bare && !written.files && !written.markedBy)
    reporter.report('missing-clause', site, `nothing says which files are \`${name}\``, 'add `files` or `markedBy`');
  const kind = ((written.guarded || written.readOnly) && (written.kind as string | undefined)) || name;
  const defaults = {
    kind: name,
    group: '',
    versions: [],
    plural: guessPlural(kind),
    namespaced: false,
    status: true,
    crd: false,
  };
  const info: ResourceInfo = { name, ...defaults, ...written, ...(written.bare === true && OF_FILES) };
  if (reporter.errors === before && !info.recognizedBy && info.versions.length === 0) {
    const advice = written.guarded
      ? 'add `versions: ["v1"]`, or for a config file, `bare: true`'
      : 'add `versions: ["v1"]`';
    reporter.report('missing-clause', site, `\`${name}\` has no versions`, advice);
  }
  const rules = {
    fills: [],
    checks: [],
    policies: [],
    claims: [],
    deploys: [],
    images: [],
    supplies: [],
    copies: [],
    routes: [],
  };
  return { ...info, site, doc, schema: { kind: 'object', fields: [], open: Boolean(info.recognizedBy) }, ...rules };
}
