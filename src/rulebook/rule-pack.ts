/** A pack is a folder of rules and templates, held in a labelled ConfigMap. */
import type { SourceFile } from '../language/source.js';

export const PACK_LABEL = 'netrule.io/rule-pack';

/** A ConfigMap's keys cannot hold a slash. */
const SEPARATOR = '--';

export interface Pack {
  name: string;
  data: Record<string, string>;
}

/** The key for a path such as `templates/lldp/daemonset.yaml`, or undefined if it could not be read back. */
export function keyFor(path: string): string | undefined {
  const key = path.replaceAll('/', SEPARATOR);
  return /^[\w.-]{1,253}$/.test(key) && key.replaceAll(SEPARATOR, '/') === path ? key : undefined;
}

/** Files are named `PACK:path`. Any key that is neither a template nor a `.rule` file is passed over. */
export function packFiles({ name, data }: Pack): SourceFile[] {
  return Object.keys(data)
    .sort()
    .flatMap((key) => {
      const path = key.replaceAll(SEPARATOR, '/');
      const template = /^templates\/(.+)/.exec(path)?.[1];
      return template !== undefined || path.endsWith('.rule')
        ? [{ name: `${name}:${path}`, text: data[key]!, template, origin: name }]
        : [];
    });
}

/** The pack that a source came from, if it came from one. */
export const packOf = (sourceName: string): string | undefined => /^([^/:]+):/.exec(sourceName)?.[1];

/** Read from the text, so that it is known even for a file with a syntax error. */
export const rulesetIn = (text: string): string | undefined => /^ruleset\s+([\w.]+)/m.exec(text)?.[1];
