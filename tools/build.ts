/** Builds `dist/`: the bundles and the checked built-in rules. `npm run build:types` adds the type declarations. */
import { chmodSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { BrokenRules } from '../src/language/diagnostics.js';
import { interfaceOf } from '../src/language/modules.js';
import { PACKAGE_ROOT } from '../src/rulebook/files.js';
import { SCHEMAS } from '../src/rulebook/lints/schemas.js';
import { lintRules } from '../src/rulebook/load.js';
import { encodeSnapshot, SNAPSHOT } from '../src/rulebook/stored-program.js';
import { kubernetesSchemas } from './kubernetes-schemas.js';

const dist = join(PACKAGE_ROOT, 'dist');
const written = new Set(['types']);

/** Renames into place, so that a netrule that is starting never reads half a file. */
function write(path: string, content: string): void {
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, content);
  if (content.startsWith('#!')) chmodSync(draft, 0o755);
  renameSync(draft, path);
  written.add(basename(path));
}

/** Only the client's kubeconfig reader is used, and this lets the bundler drop the API models that come with it. */
const withoutApiModels: Plugin = {
  name: 'without-api-models',
  setup: (each) =>
    each.onResolve({ filter: /^\./ }, ({ resolveDir, path }) => {
      const file = join(resolveDir, path);
      return file.includes('/@kubernetes/client-node/dist/gen/') ? { path: file, sideEffects: false } : undefined;
    }),
};

mkdirSync(dist, { recursive: true });
write(SCHEMAS, JSON.stringify(kubernetesSchemas()));
const { program, draft, diagnostics } = await lintRules();
if (!program || !draft) {
  console.error(new BrokenRules(diagnostics).message);
  process.exit(1);
}
write(SNAPSHOT, encodeSnapshot({ program, interface: interfaceOf(program, draft.checker.outline) }));

const { outputFiles } = await build({
  absWorkingDir: PACKAGE_ROOT,
  entryPoints: { index: 'src/index.ts', netrule: 'src/cli/netrule.ts', 'rule-lint': 'src/cli/rule-lint.ts' },
  outdir: dist,
  bundle: true,
  splitting: true,
  minify: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  write: false,
  plugins: [withoutApiModels],
  // Its main file hides its imports from the bundler.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  // The CommonJS libraries in the bundle still call `require` for Node's own modules.
  banner: { js: "const require=process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
});
for (const { path, text } of outputFiles) write(path, text);

for (const name of readdirSync(dist)) if (!written.has(name)) rmSync(join(dist, name), { recursive: true });
