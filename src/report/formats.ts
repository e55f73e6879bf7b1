/** Annotations for machines: SARIF 2.1.0, and GitHub's workflow commands. Neither ends in a newline. */
import { type Annotation } from './annotation.js';
import { printable, printableJson } from '../values/display.js';

const linesOf = ({ message, label, notes }: Annotation): string[] =>
  [label ? `${message} (${label})` : message, ...notes.map(([name, ...texts]) => `${name}: ${texts.join('; ')}`)].map(
    printable,
  );

const uriOf = (file: string) =>
  `${file.startsWith('/') ? 'file://' : ''}${file.split(/[\\/]/).map(encodeURIComponent).join('/')}`;

export function toSarif(annotations: readonly Annotation[], version: string): string {
  const codes = [...new Set(annotations.map(({ code }) => code))];
  const results = annotations.map((annotation) => {
    const { code, severity, file, line, column, endColumn } = annotation;
    const region = line && { startLine: line, startColumn: column, endColumn };
    return {
      ruleId: code,
      ruleIndex: codes.indexOf(code),
      level: severity,
      message: { text: linesOf(annotation).join('\n') },
      locations: [{ physicalLocation: { artifactLocation: { uri: uriOf(file) }, ...(region && { region }) } }],
    };
  });
  const tool = { driver: { name: 'netrule', version, rules: codes.map((id) => ({ id })) } };
  return printableJson({
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool, columnKind: 'utf16CodeUnits', results }],
  });
}

const escape = (text: string, special: RegExp) => text.replace(special, encodeURIComponent);

/** One line for each annotation. */
export function toGithub(annotations: readonly Annotation[]): string {
  return annotations
    .map((annotation) => {
      const { severity, code: title, file, line, column: col, endColumn } = annotation;
      const properties = Object.entries({ file, line, col, endColumn, title })
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => `${name}=${escape(printable(String(value)), /[%:,]/g)}`);
      const body = escape(linesOf(annotation).join('\n'), /[%\n]/g);
      return `::${severity === 'note' ? 'notice' : severity} ${properties.join(',')}::${body}`;
    })
    .join('\n');
}
