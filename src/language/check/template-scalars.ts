/** The code in a template's scalars: `${{ … }}`, and the values of `$if`, `$for` and `$with`. */
import { isScalar, type Node, type Scalar } from 'yaml';
import { parseExpression, type Parsed } from '../../../grammar/parse.js';
import type { Span } from '../../../grammar/tree.js';
import type { Json } from '../../values/json.js';
import type { Term } from '../program.js';
import { operandsOf } from '../subterms.js';
import { ANY, BOOL, INT, STRING, type Type } from '../types.js';
import { conform, infer, interpolate } from './expressions.js';
import { siteIn } from './blocks.js';
import { checked, faulty, type Checked, type Scope } from './scope.js';
import { splitHoles } from './template-holes.js';

const PLAIN_TYPES: Record<string, Type> = { string: STRING, boolean: BOOL, number: INT };

export const spanOf = (node: Node): Span => ({ start: node.range?.[0] ?? 0, end: node.range?.[1] ?? 0 });

const textOf = ({ checker, source }: Scope) => checker.reporter.sources[source]!.text;

function treeOf<T>({ tree, faults: [fault] = [] }: Parsed<T>, scope: Scope): T | undefined {
  if (fault) scope.checker.reporter.report(fault.code, siteIn(scope, fault.span), fault.message, fault.advice);
  return tree;
}

export function checkScalar(node: Scalar, scope: Scope): Checked {
  const span = spanOf(node);
  // Kubernetes reads YAML 1.1, in which a file mode such as 0644 is octal.
  const isOctal = typeof node.value === 'number' && /^0[0-7]+$/.test(node.source ?? '');
  const value = (isOctal ? parseInt(node.source!, 8) : node.value) as Json;
  if (typeof value !== 'string' || !value.includes('${{'))
    return checked(scope, span, { op: 'value', value }, PLAIN_TYPES[typeof value] ?? ANY, JSON.stringify(value));

  const pieces = splitHoles(value, textOf(scope), span);
  if (!pieces) {
    const advice = 'end it with `}}`; if it holds ` #`, put the whole value in quotes';
    scope.checker.reporter.report('bad-template', siteIn(scope, span), 'a `${{` is not closed', advice);
  }
  const parts = pieces?.map((piece) =>
    typeof piece === 'string' ? piece : treeOf(parseExpression(piece.code, piece.offset), scope),
  );
  if (!parts?.every((part) => part !== undefined)) return faulty(scope, span);
  const [only] = parts;
  const result = parts.length === 1 && typeof only === 'object' ? infer(only, scope) : interpolate(parts, span, scope);
  scope.checker.forbidHistory([result.term]);
  return result;
}

/** A scalar that goes into an object, and so must be present. */
export function usedScalar(node: Scalar, scope: Scope): Term {
  const value = checkScalar(node, scope);
  const [, start, end] = value.term.site;
  return conform(value, { start, end }, scope).term;
}

/** A scalar that `$with` names. It becomes a definition, since copying it to each use could grow without bound. */
export function namedScalar(name: string, node: Scalar, scope: Scope): Checked {
  const value = checkScalar(node, scope);
  if (operandsOf(value.term).length === 0) return value;
  const { definitions } = scope.checker;
  const index = definitions.push({ id: name, parameters: [], when: [], body: value.term, constant: false }) - 1;
  return checked(scope, spanOf(node), { op: 'definition', index, args: [] }, value.type, value.key, value);
}

/** The code of `$if` or `$for`, which may be written bare or in `${{ }}`. */
export function directiveCode<T>(
  node: unknown,
  at: Node,
  scope: Scope,
  parse: (text: string, offset: number) => Parsed<T>,
): T | undefined {
  if (!isScalar(node) || node.value === null) {
    const advice = 'write it on one line, in quotes if it holds `: `';
    scope.checker.reporter.report(
      'bad-template',
      siteIn(scope, spanOf(at)),
      'this directive takes an expression',
      advice,
    );
    return undefined;
  }
  const code = (node.source ?? '').replace(/^\s*\$\{\{([^]*)\}\}\s*$/, '$1').trim();
  const { start, end } = spanOf(node);
  const written = textOf(scope).slice(start, end);
  return treeOf(parse(code, start + Math.max(0, written.indexOf(code.slice(0, 8)))), scope);
}
