/** What changed and was not judged, in each format. */
import type { Unjudged } from '../change/unjudged.js';
import { locationOf, printable } from '../values/display.js';
import type { Annotation, Note } from './annotation.js';
import type { Paint } from './snippet.js';

export const annotateUnjudged = ({ help, cluster, ...rest }: Unjudged): Annotation => ({
  ...rest,
  notes: Object.entries({ cluster, help }).flatMap(([name, text]): Note[] => (text ? [[name, text]] : [])),
});

export const drawUnjudged = (all: readonly Unjudged[], paint: Paint): string =>
  all
    .flatMap(({ severity, code, message, help, cluster, ...place }) => [
      `${printable(locationOf(place))}: ${paint(severity, `${severity}[${code}]`)}: ${printable(message)}`,
      ...(cluster ? [printable(`  cluster: ${cluster}`)] : []),
      ...(help ? [printable(`  help:  ${help}`)] : []),
    ])
    .join('\n');

export const unjudgedJson = ({ severity, code: rule, message, help, cluster, file, line }: Unjudged): object => ({
  verdict: 'not judged',
  findings: [{ severity, rule, message, help, location: { file, line } }],
  cluster,
  error: severity === 'error' ? message : undefined,
});
