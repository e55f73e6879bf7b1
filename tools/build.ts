/** Builds `dist/`: the bundles, the checked built-in rules, and the type declarations. */
import { execFileSync } from 'node:child_process';
import fs, { chmodSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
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

/** Leaves out whatever is loaded on demand, but for `check` itself: other commands, the checker, the cluster client. */
const usualCheckOnly: Plugin = {
  name: 'usual-check-only',
  setup: (each) =>
    each.onResolve({ filter: /^\./ }, ({ kind, path }) =>
      kind === 'dynamic-import' && path !== './check.js' ? { path, external: true } : undefined,
    ),
};

/** Only the client's kubeconfig reader is used, and this lets the bundler drop the API models that come with it. */
const withoutApiModels: Plugin = {
  name: 'without-api-models',
  setup: (each) =>
    each.onResolve({ filter: /^\./ }, ({ resolveDir, path }) => {
      const file = join(resolveDir, path);
      return file.includes('/@kubernetes/client-node/dist/gen/') ? { path: file, sideEffects: false } : undefined;
    }),
};

/** V8 compiles a function when it first runs, so the bytecode is taken after some checks. */
async function bytecodeOfCheck(): Promise<Buffer> {
  const { script, main } = loadScript(dist);
  const samples = join(PACKAGE_ROOT, 'manifests', 'samples');
  const { writeSync } = fs;
  Object.assign(fs, { writeSync: (_: number, bytes: Buffer) => bytes.length });
  await main(['check', samples]);
  await main([
    'check',
    join(samples, 'network.yaml'),
    '--applied',
    join(samples, 'network.yaml'),
    '--fact',
    'hostMTU=1500',
  ]);
  Object.assign(fs, { writeSync });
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
  entryPoints: { index: 'src/index.ts', main: 'src/cli/main.ts', 'rule-lint': 'src/cli/rule-lint.ts' },
  outdir: dist,
  splitting: true,
  plugins: [withoutApiModels],
  // The client's node-fetch falls back on this large package only where Node has no URL class.
  alias: { 'whatwg-url': 'node:url' },
  format: 'esm',
  // The CommonJS libraries in the bundle still call `require` for Node's own modules.
  banner: { js: "const require=process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
});

const launcher = { entryPoints: ['src/cli/netrule.ts'], external: ['./main.js'] };
await bundle({ ...launcher, outfile: join(dist, 'netrule.js'), format: 'esm' });
await bundle({
  ...launcher,
  outfile: join(dist, 'netrule.cjs'),
  format: 'cjs',
  define: { 'import.meta.dirname': '__dirname' },
});

await bundle({
  entryPoints: ['src/cli/main.ts'],
  outfile: join(dist, SCRIPT),
  format: 'cjs',
  banner: { js: '(function(module,require,distFolder){' },
  footer: { js: '})' },
  define: { 'import.meta.dirname': 'distFolder' },
  supported: { 'dynamic-import': false },
  // Commander loads child_process for a feature that netrule does not use, and that takes longer than the check.
  alias: { 'node:child_process': 'node:util' },
  plugins: [usualCheckOnly],
});
write(join(dist, BYTECODE), await bytecodeOfCheck());

for (const name of readdirSync(dist)) if (!written.has(name)) rmSync(join(dist, name), { recursive: true });
const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
execFileSync(process.execPath, [tsc, '--project', 'tools/tsconfig.types.json'], {
  cwd: PACKAGE_ROOT,
  stdio: 'inherit',
});
