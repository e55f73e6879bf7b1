/** Finds a list of `workloads` with a name that `facts.workloads` would never hold, so that no gate would wait for it. */
import escapeRegExp from 'lodash/escapeRegExp.js';
import { literalText } from '../../../grammar/tree.js';
import type { Outline } from '../../language/check/outline.js';
import { siteIn } from '../../language/check/blocks.js';
import type { Reporter } from '../../language/diagnostics.js';
import { identify, WORKLOADS } from '../../render/manifest.js';
import { jsonOf, sketchAt, type Sketch } from './sketch.js';

const NAME = new RegExp(`^(${WORKLOADS.join('|')})\\.apps [-a-z0-9]+/[-a-z0-9.]+$`);
const COMPUTED = '…';

function nameOf(object: Sketch): string {
  const textAt = (...path: string[]) => {
    const value = jsonOf(sketchAt(object, ...path));
    return typeof value === 'string' ? value : COMPUTED;
  };
  const metadata = { namespace: textAt('metadata', 'namespace'), name: textAt('metadata', 'name') };
  return identify({ apiVersion: 'apps/v1', kind: textAt('kind'), metadata });
}

/** `objects` are all that the linted templates render. */
export function checkWorkloadNames({ statements }: Outline, objects: Sketch[], reporter: Reporter): void {
  const rendered = objects
    .map(nameOf)
    .filter((name) => [...WORKLOADS, COMPUTED].some((kind) => name.startsWith(`${kind}.`)));
  const patterns = rendered.map((name) => new RegExp(`^${name.split(COMPUTED).map(escapeRegExp).join('.+')}$`));
  for (const { statement, block } of statements) {
    const list = statement.kind === 'include' && statement.args.find(({ key }) => key.text === 'workloads')?.value;
    for (const item of list && list.kind === 'list' ? list.items : []) {
      const name = literalText(item);
      if (
        name === undefined ||
        (NAME.test(name) && (rendered.length === 0 || patterns.some((each) => each.test(name))))
      )
        continue;
      const advice =
        rendered.length > 0 ? `the templates render: ${rendered.join(', ')}` : 'write "DaemonSet.apps NAMESPACE/NAME"';
      reporter.report('bad-object', siteIn(block, item), `no workload has the name \`${name}\``, advice);
    }
  }
}
