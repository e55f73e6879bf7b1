/** The objects that a judgement stands for, and their YAML. */
import { Document, Scalar, visit } from 'yaml';
import type { Rules } from '../engine/rules.js';
import type { Manifest } from '../render/manifest.js';
import { renderDeploys, type Environment } from '../render/render-deploys.js';
import { printable } from '../values/display.js';
import { InputError } from '../input/text.js';
import { isFragment, type Judgement } from '../change/judge.js';
import { filesOf } from './verdict.js';

export function objectsOf(rules: Rules, judgement: Judgement, environment: Environment): Manifest[] {
  if (isFragment(judgement.target.resource, judgement.merged))
    throw new InputError(
      filesOf(judgement).join(', '),
      'a fragment cannot be rendered by itself; give the rest of the config too, or --applied',
    );
  return renderDeploys(rules, judgement.decision, environment).map(({ object }) => object);
}

/** Texts that YAML 1.1 leaves plain, but that kubectl or a YAML 1.2 reader takes for a number or a merge key. */
const MISREAD = /^([-+]?0[oOxXbB][\da-fA-F_]+|[-+]?[\d_.]+[eE][-+]?\d+|<<|=)$/;

/** Multi-document YAML with YAML 1.1's quoting, since to kubectl a bare `yes` or `on` is true. */
export function toManifestYaml(objects: readonly object[]): string {
  return objects
    .map((object) => {
      const document = new Document(object, { version: '1.1', aliasDuplicateObjects: false });
      visit(document, {
        Scalar(_, node) {
          if (typeof node.value !== 'string') return;
          const line = node.value.replace(/[\n\t]/g, '');
          if (MISREAD.test(node.value) || printable(line) !== line) node.type = Scalar.QUOTE_DOUBLE;
        },
      });
      // What is unprintable now stands between double quotes, where it can be escaped.
      const text = document.toString({ lineWidth: 0, directives: false }).replace(/[^\n\t]+/g, printable);
      return `---\n${text}`;
    })
    .join('');
}
