/** Finds a field that is written in another tool's syntax, and so would reach the cluster as it stands. */
import { literalText, type Expr } from '../../../grammar/tree.js';
import { isYaml } from '../check/template-files.js';
import { siteIn } from '../check/blocks.js';
import type { Scope } from '../check/scope.js';
import type { Reporter } from '../diagnostics.js';
import type { Resource } from '../program.js';
import type { SourceFile } from '../source.js';
import { fieldOf, fieldsOf } from '../types.js';

/** `{{ .port }}`, `${ .port }` and `${{ .port }}`. */
const HOLE = /(\$?\{\{-?|\$\{)\s*(?:(?:spec|facts|images)\.\w+|\.(\w+))[^}\n]*\}*/g;

const IMAGE_VARIABLE = /(?<=\bimage: ['"]?)\$[{(]?([A-Z_]+)[})]?/g;

const NOT_REPLACED = ['this is not replaced by a value', 'write `${{ … }}`'] as const;

/** `{.port}`, as a rule's message has it. The first two alternatives skip code and kubectl's JSONPath, where that is right. */
const MESSAGE_HOLE = /\$\{\{[^]*?\}\}|(?:\$\w+:|jsonpath|custom-columns).*|(?<![{$])\{(?:spec[\w.]*)?\.(\w+)\}/g;

export function checkTemplateSyntax(files: [number, SourceFile][], resources: Resource[], reporter: Reporter): void {
  // Go templates and jq have a leading dot too, and a script may use those.
  const isField = (word: string) =>
    word === 'Values' || resources.some(({ schema }) => [...fieldsOf(schema)].some(([, { name }]) => name === word));
  for (const [source, { text, template = '' }] of files) {
    for (const { 0: hole, 1: opening, 2: field, index } of text.matchAll(HOLE)) {
      const isOurs = opening === '${{';
      if (isOurs ? isYaml(template) : field !== undefined && !isField(field)) continue;
      const [message, advice] = isYaml(template)
        ? NOT_REPLACED
        : ['a file that is not YAML is included as it stands', 'pass the value in `env`, or as an argument'];
      reporter.report('foreign-syntax', [source, index, index + hole.length], message, advice);
    }
    for (const { 0: hole, 1: name, index } of isYaml(template) ? text.matchAll(IMAGE_VARIABLE) : []) {
      const advice = `write \`\${{ images.${name} }}\``;
      reporter.report('foreign-syntax', [source, index, index + hole.length], NOT_REPLACED[0], advice);
    }
    for (const { 0: hole, 1: field, index } of isYaml(template) ? text.matchAll(MESSAGE_HOLE) : []) {
      if (field !== undefined && isField(field))
        reporter.report('foreign-syntax', [source, index, index + hole.length], ...NOT_REPLACED);
    }
  }
}

/** For a text that is compared with `==`. */
export function checkWildcard(expr: Expr, scope: Scope): void {
  if (expr.kind !== 'string' || expr.raw || !/^[\w.-]+\*$/.test(literalText(expr) ?? '')) return;
  const advice = 'write `startsWith(TEXT, START)`, or use single quotes if you mean the star';
  scope.checker.reporter.report('foreign-syntax', siteIn(scope, expr), '`*` is no wildcard here', advice);
}

export function checkString(expr: Expr & { kind: 'string' }, scope: Scope): void {
  const { checker, block } = scope;
  // A template may write a shell's variables.
  if (
    !scope.inTemplate &&
    expr.parts.some(
      (part, at) => typeof part === 'string' && part.endsWith('$') && typeof expr.parts[at + 1] === 'object',
    )
  )
    checker.reporter.report(
      'foreign-syntax',
      siteIn(scope, expr),
      'the `$` before `{…}` is printed too',
      'write `{…}` alone',
    );
  if (
    !scope.inTemplate &&
    !expr.raw &&
    expr.parts.some((part) => typeof part === 'string' && /(^|\s)%[sdv]\b/.test(part))
  )
    checker.reporter.report(
      'foreign-syntax',
      siteIn(scope, expr),
      'a `%` placeholder is printed as it is',
      'put the value itself in the string: "{…}"',
    );
  const [hole, field] = (expr.raw && /\{(?:(?:spec|facts)\.\w|\.(\w+))/.exec(expr.parts[0] as string)) || [];
  const here = block.at && checker.typeAt(block, block.at.place.pattern);
  if (!hole || (field !== undefined && !(here && fieldOf(here, field)))) return;
  const message = 'single quotes take `{…}` as it stands';
  checker.reporter.report('foreign-syntax', siteIn(scope, expr), message, 'use double quotes');
}
