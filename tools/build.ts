/** Builds `dist/`: the bundles, the checked built-in rules, and the type declarations. */
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { BrokenRules } from '../src/language/diagnostics.js';
import { PACKAGE_ROOT } from '../src/rulebook/files.js';
import { lintRules, SNAPSHOT } from '../src/rulebook/load.js';

const dist = join(PACKAGE_ROOT, 'dist');
const { program, diagnostics } = await lintRules();
if (!program) {
  console.error(new BrokenRules(diagnostics).message);
  process.exit(1);
}

const { outputFiles } = await build({
  absWorkingDir: PACKAGE_ROOT,
  entryPoints: { index: 'src/index.ts', netrule: 'src/cli/netrule.ts', 'rule-lint': 'src/cli/rule-lint.ts' },
  outdir: dist,
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  write: false,
  // The CommonJS libraries in the bundle still call `require` for Node's own modules.
  banner: { js: "import{createRequire as __require}from'node:module';const require=__require(import.meta.url);" },
});

mkdirSync(dist, { recursive: true });
const outputs = [...outputFiles, { path: SNAPSHOT, text: JSON.stringify(program) }];
for (const { path, text } of outputs) {
  // Renamed into place, so that a netrule that is starting never reads half a file.
  writeFileSync(`${path}.${process.pid}`, text);
  if (text.startsWith('#!')) chmodSync(`${path}.${process.pid}`, 0o755);
  renameSync(`${path}.${process.pid}`, path);
}

if (!process.argv.includes('--quick')) {
  const current = outputs.map(({ path }) => basename(path));
  for (const name of readdirSync(dist)) if (!current.includes(name)) rmSync(join(dist, name), { recursive: true });
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, '--project', 'tools/tsconfig.types.json'], {
    cwd: PACKAGE_ROOT,
    stdio: 'inherit',
  });
}
