/** Whole command lines whose verdict matters most. The inputs are model-written and model-labelled, from each `source`. */
import { readFileSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import test from 'ava';
import { findControlPlane, findProgram } from '../../tools/control-plane/programs.js';
import { folderWith, runNetrule } from '../support/command.js';

const PATH = [(await findControlPlane()).kubectl, (await findProgram('helm')) ?? '']
  .map((path) => dirname(path))
  .join(delimiter);
const cases = ['verdicts', 'guarded', 'cluster', 'repositories']
  .flatMap((file) =>
    readFileSync(new URL(`../data/${file}.jsonl`, import.meta.url), 'utf8')
      .trim()
      .split('\n'),
  )
  .map((line) => JSON.parse(line));

for (const { name, why, files, args, expect, says, never } of cases) {
  test(name, (t) => {
    const { status, stdout, stderr } = runNetrule(folderWith(t, files), args, { PATH });
    const output = stdout + stderr;
    const outcome = [output.includes('warning[') ? 'warned' : 'accepted', 'rejected', 'unusable'][status];
    t.true([expect].flat().includes(outcome), `${outcome}, not ${expect}. ${why}\n${output}`);
    if (says) t.regex(output, new RegExp(says, 'i'));
    if (never) t.notRegex(output, new RegExp(never, 'i'));
  });
}
