/** The one shape in which every fault in a rule or template is reported. */
import { positionAt, type Site, type Source } from './source.js';
import { adviceOnName } from './synonyms.js';

export const CODES = [
  'syntax',
  'limit',
  'unknown-field',
  'unknown-fact',
  'unknown-function',
  'unknown-image',
  'unknown-name',
  'unknown-value',
  'type-mismatch',
  'bad-literal',
  'maybe-absent',
  'misplaced',
  'missing-clause',
  'no-change-policy',
  'never-judged',
  'frozen-default',
  'two-writers',
  'loosened',
  'cycle',
  'duplicate',
  'unused-let',
  'no-effect',
  'bad-default',
  'bad-object',
  'bad-resource',
  'foreign-syntax',
  'missing-template',
  'bad-template',
  'shell-injection',
  'field-removed',
  'field-retyped',
  'default-changed',
  'freeze-loosened',
  'bad-case',
  'case-failed',
  'uncovered',
] as const;
export type Code = (typeof CODES)[number];

export interface Diagnostic {
  code: Code;
  /** Rules with an error do not load, unless it is `never-judged`. A warning fails `lint` only. */
  severity: 'error' | 'warning';
  message: string;
  advice: string;
  file: string;
  line: number;
  column: number;
  /** Exclusive, and never beyond the first line of what is marked. */
  endColumn: number;
  /** The source line. */
  text: string;
}

const WARNINGS: readonly Code[] = [
  'unused-let',
  'no-effect',
  'bad-default',
  'bad-object',
  'bad-resource',
  'foreign-syntax',
  'default-changed',
];

export function diagnose(
  sources: readonly Source[],
  code: Code,
  site: Site,
  message: string,
  advice: string,
): Diagnostic {
  const [index, start, end] = site;
  const source = sources[index]!;
  const { line, column } = positionAt(source.text, start);
  const [text = ''] = source.text.slice(start - column + 1).split(/\r?\n/, 1);
  const endColumn = Math.max(column + 1, Math.min(column + end - start, text.length + 1));
  const severity = WARNINGS.includes(code) ? 'warning' : 'error';
  return { code, severity, message, advice, file: source.name, line, column, endColumn, text };
}

/** Collects diagnostics so that one mistake gives one, however many times it is met. */
export class Reporter {
  private readonly found = new Map<string, Diagnostic>();
  private readonly faulty = new Set<number>();
  private settled = new Set<number>();
  /** Errors met so far, repeats included; comparing it before and after a step tells whether the step was clean. */
  errors = 0;
  /** Says which diagnostics only follow from another. They count as errors, and are not shown. */
  isEcho: (diagnostic: Diagnostic) => boolean = () => false;

  constructor(readonly sources: readonly Source[]) {}

  /** Of the reports of one code that have the same `cause`, only the first is kept. */
  report(code: Code, site: Site, message: string, advice: string, cause = `${site[0]} ${site[1]}`): void {
    const key = `${code} ${cause}`;
    const diagnostic = this.found.get(key) ?? diagnose(this.sources, code, site, message, advice);
    if (!this.isEcho(diagnostic)) this.found.set(key, diagnostic);
    // Release 0.1.0 loaded a policy that is never judged, and an upgrade must not stop the rest of its pack.
    if (diagnostic.severity === 'warning' || code === 'never-judged') return;
    this.errors++;
    this.faulty.add(site[0]);
  }

  /** A name is reported once `within` a file, or whatever else is given. */
  unknown(
    code: Code,
    site: Site,
    what: string,
    name: string,
    known: readonly string[],
    otherwise: string,
    within = String(site[0]),
  ): void {
    const message = `unknown ${what} \`${name}\``;
    this.report(code, site, message, adviceOnName(name, known) ?? otherwise, `${within} ${message}`);
  }

  /** Marks the end of type checking. Lints of the whole program hold back where it found errors. */
  settle(): void {
    this.settled = new Set(this.faulty);
  }

  get hadErrors(): boolean {
    return this.settled.size > 0;
  }

  hadErrorsIn(source: number): boolean {
    return this.settled.has(source);
  }

  /** Reports the one that was loaded later, so that a site's rule is blamed and not the built-in one. */
  duplicate(name: string, sites: [Site, Site], advice?: string): void {
    const [first, second] = sites.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
    const other = this.where(first);
    const help = advice ? `${advice}; the other is at ${other}` : `rename this one, or the one at ${other}`;
    this.report('duplicate', second, `\`${name}\` is already defined`, help);
  }

  /** `file:line`, for advice that points somewhere else. */
  where([index, start]: Site): string {
    const { name, text } = this.sources[index]!;
    return `${name}:${positionAt(text, start).line}`;
  }

  get diagnostics(): Diagnostic[] {
    return [...this.found.values()].sort(
      (a, b) => Number(a.file > b.file) - Number(a.file < b.file) || a.line - b.line || a.column - b.column,
    );
  }
}

/** Thrown in place of rules that have errors: they never load partly. */
export class BrokenRules extends Error {
  constructor(readonly diagnostics: Diagnostic[]) {
    const errors = diagnostics.filter(({ severity }) => severity === 'error');
    super(errors.map((d) => `${d.file}:${d.line}:${d.column}: ${d.message} [${d.code}]`).join('\n'));
    this.name = 'BrokenRules';
  }
}
