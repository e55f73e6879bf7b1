/** Writes the files that are derived from the grammar and the rules. With `--check`, lists those that are stale instead. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { format, getFileInfo, resolveConfig } from 'prettier';
import { PACKAGE_ROOT } from '../src/rulebook/files.js';
import { chart } from './generators/chart.js';
import { fields } from './generators/fields.js';
import { picture } from './generators/picture.js';
import { probes } from './generators/probes.js';
import { railroad } from './generators/railroad.js';
import { schemas } from './generators/schemas.js';
import { textmate } from './generators/textmate.js';
import { manifests } from './generators/manifests.js';

/** Text by path, relative to the repository. */
type Files = Record<string, string>;

/** The chart is made from the manifests, so it comes after them. */
const GENERATORS: (() => Files | Promise<Files>)[] = [
  railroad,
  textmate,
  fields,
  manifests,
  probes,
  chart,
  schemas,
  picture,
];

/** Lays the text out as `prettier --check` wants it, so that the two checks cannot disagree. */
async function tidy(filepath: string, text: string): Promise<string> {
  const { ignored, inferredParser } = await getFileInfo(filepath, {
    ignorePath: join(PACKAGE_ROOT, '.prettierignore'),
  });
  if (ignored || inferredParser === null) return text;
  return format(text, { ...(await resolveConfig(filepath)), filepath });
}

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;

for (const generate of GENERATORS) {
  for (const [name, draft] of Object.entries(await generate())) {
    const path = join(PACKAGE_ROOT, name);
    const text = await tidy(path, draft);
    if (existsSync(path) && readFileSync(path, 'utf8') === text) continue;
    if (check) {
      console.error(`${name} is stale. Run: npm run generate`);
      process.exitCode = 1;
    } else {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
      console.log(`wrote ${name}`);
    }
  }
}
