/** What stands at a place in a file: where it is declared, and what to say of it. It is read from the checker's terms. */
import type { Checker } from '../language/check/checker.js';
import { placeOf } from '../language/check/blocks.js';
import { FUNCTIONS, type Signature } from '../language/functions.js';
import type { Program, Term } from '../language/program.js';
import type { Site } from '../language/source.js';
import { fieldOf, formatPattern, formatType, ITEM, type Pattern, type Type, typeAt } from '../language/types.js';
import { code, referenceOf } from '../report/field-reference.js';

export interface Cursor {
  program: Program;
  checker: Checker;
  source: number;
  offset: number;
}

export interface Meaning {
  site?: Site;
  /** Paragraphs of Markdown. */
  about: (string | undefined)[];
}

export const signaturesOf = (name: keyof typeof FUNCTIONS): string[] =>
  FUNCTIONS[name].map(({ parameters, returns, optional }: Signature) => {
    const result = typeof returns === 'function' ? '' : `: ${formatType(returns)}${optional ? '?' : ''}`;
    return `${name}(${parameters.map(formatType).join(', ')})${result}`;
  });

export const termsOf = ({ checker, source }: Cursor): [Term, Type][] =>
  [...checker.types].filter(([{ site }]) => site[0] === source);

export function meaningAt(cursor: Cursor): Meaning | undefined {
  const { program, checker, source, offset } = cursor;
  const holds = ({ start, end }: { start: number; end: number }) => start <= offset && offset < end;
  const { text } = program.sources[source]!;
  const called = /\w*$/.exec(text.slice(0, offset))![0] + (/^\w+(?=\()/.exec(text.slice(offset))?.[0] ?? ' ');
  if (Object.hasOwn(FUNCTIONS, called)) return { about: signaturesOf(called as keyof typeof FUNCTIONS).map(code) };

  const width = ([{ site }]: [Term, Type]) => site[2] - site[1];
  // Among terms with equally short spans, the last is the most deeply nested.
  const found = termsOf(cursor)
    .filter(([{ op, site }]) => ['field', 'fact', 'definition'].includes(op) && holds({ start: site[1], end: site[2] }))
    .sort((a, b) => width(b) - width(a))
    .at(-1);
  if (found) return meaningOf(cursor, ...found);

  for (const { statement, block } of checker.outline.statements) {
    if (block.source !== source) continue;
    if (statement.kind === 'include' && holds(statement.mixin)) {
      const mixin = checker.outline.mixins.get(statement.mixin.text);
      const parameters = mixin?.parameters.map(({ name }) => name.text).join(', ');
      return mixin && { site: [mixin.source, 0, 0], about: [code(`mixin ${statement.mixin.text}(${parameters})`)] };
    }
    const place = statement.kind === 'field' && holds(statement.path) && placeOf(statement.path, block);
    if (place) return meaningOfField(cursor, place.pattern);
  }
  return undefined;
}

function meaningOf(cursor: Cursor, term: Term, type: Type): Meaning | undefined {
  const { program, checker } = cursor;
  if (term.op === 'field') return meaningOfField(cursor, term.place.pattern);
  if (term.op === 'fact') {
    const { site, doc } = program.facts.find(({ name }) => name === term.name)!;
    return { site, about: [code(`facts.${term.name}: ${formatType(type)}`), doc] };
  }
  if (term.op !== 'definition') return undefined;
  const { id, body } = program.definitions[term.index]!;
  const named = checker.outline.blocks.flatMap(({ names }) => [...names.values()]).filter((each) => each.id === id);
  // Two `each` blocks may use one name.
  const { site } = named.findLast((each) => each.site[0] === body.site[0] && each.site[1] <= body.site[1]) ?? body;
  return { site, about: [code(`${id}: ${formatType(type)}`)] };
}

function meaningOfField({ program, checker, source }: Cursor, written: Pattern): Meaning | undefined {
  const pattern = written.slice(0, written.findLastIndex((name) => name !== ITEM) + 1);
  // A template has no block, and belongs to the resource that deploys it.
  const name = checker.outline.blocks.find((block) => block.source === source)?.resource;
  const resource = program.resources.find((each) =>
    name ? each.name === name : each.deploys.some(({ documents }) => documents.some(({ site }) => site[0] === source)),
  );
  const parent = resource && typeAt(resource.schema, pattern.slice(0, -1));
  const field = parent && fieldOf(parent, pattern.at(-1) ?? '');
  if (!field) return resource && { site: resource.site, about: [code(`resource ${resource.name}`), resource.doc] };
  const { defaults, carried, change } = referenceOf(program, resource, pattern);
  return {
    site: field.site,
    about: [
      code(`${formatPattern(pattern, resource.root)}: ${formatType(field.type)}`),
      field.doc,
      defaults && `Default: ${defaults}${carried ? ', or the applied value' : ''}`,
      `Change: ${change}`,
    ],
  };
}
