/** Config files that stand inside another one as blocks of text, as a generator's patches do. */
import type { Rules } from '../engine/rules.js';
import { formatPath, type Path, textsIn } from '../values/json.js';
import { bareConfigIn } from './bare-files.js';
import type { Config } from './configs.js';
import { type Document, parseDocuments } from './documents.js';
import { spanOf } from './positions.js';
import { InputError } from './text.js';
import type { Gap, Unit } from './units.js';
import type { Wanted } from './wanted.js';

/** The text is indented again as it is in the file, so that its columns are the file's. */
function documentsAt(outer: Document, path: Path, text: string): Document[] {
  const { line } = spanOf(outer, path, false);
  const [indent = ''] = /^ */.exec(outer.text.split('\n', line + 1)[line] ?? '')!;
  const indented = text.replace(/^(?!---)(?=.)/gm, indent);
  return parseDocuments(outer.file, indented).map((each) => ({
    ...each,
    firstLine: line + 1,
    hasVariables: outer.hasVariables,
  }));
}

/** `name` is the outer file's. */
export function innerFilesOf(
  rules: Rules,
  wanted: Wanted,
  outer: Document,
  name: string,
): Pick<Unit, 'configs' | 'gaps'> {
  const [configs, gaps]: [Config[], Gap[]] = [[], []];
  for (const [path, text] of textsIn(outer.value)) {
    if (!text.includes('\n') || !wanted.isBareText(text)) continue;
    // They are counted among themselves, so that a patch which no rule reads can be added before them.
    const what = `${name} ${formatPath(path.filter((key) => typeof key === 'string'))} ${configs.length + 1}`;
    try {
      configs.push(...documentsAt(outer, path, text).flatMap((each) => bareConfigIn(rules, each, what, '') ?? []));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const { line } = spanOf(outer, path, false);
      gaps.push({
        severity: 'warning',
        what,
        cause: 'it is a template, or is not valid YAML',
        content: text,
        file: outer.file,
        line,
      });
    }
  }
  return { configs, gaps };
}
