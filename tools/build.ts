/** Builds `dist/`: the bundles, the checked built-in rules, and the type declarations. `--quick` leaves the last out. */
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { BYTECODE, loadScript, SCRIPT } from '../src/cli/cached.js';
import { BrokenRules } from '../src/language/diagnostics.js';
import { PACKAGE_ROOT } from '../src/rulebook/files.js';
import { lintRules } from '../src/rulebook/load.js';
import { encodeSnapshot, SNAPSHOT } from '../src/rulebook/snapshot.js';

const dist = join(PACKAGE_ROOT, 'dist');
const written = new Set<string>();

/** Renames into place, so that a netrule that is starting never reads half a file. */
function write(path: string, content: string | Buffer): void {
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, content);
  if (typeof content === 'string' && content.startsWith('#!')) chmodSync(draft, 0o755);
  renameSync(draft, path);
  written.add(basename(path));
}

async function bundle(options: BuildOptions): Promise<void> {
  const common = {
    absWorkingDir: PACKAGE_ROOT,
    bundle: true,
    minify: true,
    platform: 'node',
    target: 'node20',
  } as const;
  const { outputFiles } = await build({ ...common, ...options, write: false });
  for (const { path, text } of outputFiles) write(path, text);
}

/** Leaves out the other commands and the cluster client, which the script never loads. */
const offlineCheckOnly: Plugin = {
  name: 'offline-check-only',
  setup: (each) =>
    each.onResolve({ filter: /^\.\// }, ({ importer, kind, path }) => {
      const unused =
        kind === 'dynamic-import' &&
        (basename(importer) === 'main.ts' ? path !== './check.js' : path === './cluster.js');
      return unused ? { path, external: true } : undefined;
    }),
};

/** V8 compiles a function when it first runs, so the bytecode is taken after some checks. */
async function bytecodeOfCheck(): Promise<Buffer> {
  const { script, main } = loadScript(pathToFileURL(join(dist, SCRIPT)).href);
  const samples = join(PACKAGE_ROOT, 'manifests', 'samples');
  const print = process.stdout.write.bind(process.stdout);
  process.stdout.write = () => true;
  await main(['check', samples]);
  await main([
    'check',
    join(samples, 'network.yaml'),
    '--applied',
    join(samples, 'network.yaml'),
    '--fact',
    'hostMTU=1500',
  ]);
  process.stdout.write = print;
  return script.createCachedData();
}

const { program, diagnostics } = await lintRules();
if (!program) {
  console.error(new BrokenRules(diagnostics).message);
  process.exit(1);
}
mkdirSync(dist, { recursive: true });
write(SNAPSHOT, encodeSnapshot(program));

await bundle({
  entryPoints: { index: 'src/index.ts', netrule: 'src/cli/netrule.ts', 'rule-lint': 'src/cli/rule-lint.ts' },
  outdir: dist,
  splitting: true,
  format: 'esm',
  // The CommonJS libraries in the bundle still call `require` for Node's own modules.
  banner: { js: "const require=process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
});

await bundle({
  entryPoints: ['src/cli/main.ts'],
  outfile: join(dist, SCRIPT),
  format: 'cjs',
  banner: { js: '(function(module,require,moduleUrl){' },
  footer: { js: '})' },
  define: { 'import.meta.url': 'moduleUrl' },
  supported: { 'dynamic-import': false },
  // Commander loads child_process for a feature that netrule does not use, and that takes longer than the check.
  alias: { 'node:child_process': 'node:util' },
  plugins: [offlineCheckOnly],
});
write(join(dist, BYTECODE), await bytecodeOfCheck());

if (!process.argv.includes('--quick')) {
  for (const name of readdirSync(dist)) if (!written.has(name)) rmSync(join(dist, name), { recursive: true });
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, '--project', 'tools/tsconfig.types.json'], {
    cwd: PACKAGE_ROOT,
    stdio: 'inherit',
  });
}
