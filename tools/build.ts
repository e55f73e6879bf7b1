/** Builds `dist/`: the bundles and the checked built-in rules. `npm run build:types` adds the type declarations. */
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, join, relative } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { compile } from '../src/language/compile.js';
import { BrokenRules } from '../src/language/diagnostics.js';
import { interfaceOf } from '../src/language/modules.js';
import { SCHEMAS } from '../src/rulebook/api-kinds.js';
import { PACKAGE_ROOT, readBuiltIn } from '../src/rulebook/files.js';
import { encodeSnapshot, SNAPSHOT } from '../src/rulebook/stored-program.js';

const dist = join(PACKAGE_ROOT, 'dist');
const libraries = new Set<string>();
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

/**
 * The bundler cuts shared code into a file for each set of modules that use it, and every file slows the start.
 * If all that is loaded later imports the entry too, the entry's code stays in one piece.
 */
const inOnePiece = (entry: string): Plugin => ({
  name: 'in-one-piece',
  setup(each) {
    each.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) =>
      kind === 'dynamic-import'
        ? { path: relative(PACKAGE_ROOT, join(resolveDir, path)), namespace: 'later' }
        : undefined,
    );
    each.onLoad({ filter: /./, namespace: 'later' }, ({ path }) => ({
      contents: `import './${entry}'; export * from './${path}';`,
      resolveDir: PACKAGE_ROOT,
    }));
  },
});

async function bundle({ plugins = [], ...options }: BuildOptions): Promise<void> {
  const { outputFiles = [], metafile } = await build({
    absWorkingDir: PACKAGE_ROOT,
    outdir: dist,
    bundle: true,
    splitting: true,
    minify: true,
    platform: 'node',
    target: 'node20',
    format: 'esm',
    write: false,
    metafile: true,
    plugins: [...plugins, withoutApiModels],
    // Its main file hides its imports from the bundler.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    // The CommonJS libraries in the bundle still call `require` for Node's own modules.
    banner: { js: "const require=process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
    ...options,
  });
  for (const { path, text } of outputFiles) write(path, text);
  for (const input of Object.keys(metafile!.inputs)) {
    const [folder] = /^(.*node_modules\/(@[^/]+\/)?[^/]+)/.exec(input) ?? [];
    if (folder) libraries.add(folder);
  }
}

/** The bundled libraries' licences must go with their code. */
function licences(): string {
  return [...libraries]
    .sort()
    .map((folder) => {
      const read = (name: string) => readFileSync(join(PACKAGE_ROOT, folder, name), 'utf8');
      const { name, license } = JSON.parse(read('package.json')) as { name: string; license?: string };
      const texts = readdirSync(join(PACKAGE_ROOT, folder))
        .filter((file) => /^(licen[cs]e|notice)/i.test(file))
        .map(read);
      return [`==== ${name} (${license}) ====`, ...texts].join('\n\n');
    })
    .join('\n\n');
}

/** Loading the Kubernetes client takes seconds, so this is done again only when it or the code that reads it has changed. */
async function storeSchemas(): Promise<void> {
  const inputs = ['package-lock.json', 'tools/kubernetes-schemas.ts'].map((name) => join(PACKAGE_ROOT, name));
  if (existsSync(SCHEMAS) && inputs.every((input) => statSync(input).mtimeMs < statSync(SCHEMAS).mtimeMs))
    written.add(basename(SCHEMAS));
  else write(SCHEMAS, JSON.stringify(await (await import('./kubernetes-schemas.js')).kubernetesSchemas()));
}

function storeRules(): void {
  const { program, draft, diagnostics } = compile(readBuiltIn());
  if (!program || !draft) {
    console.error(new BrokenRules(diagnostics).message);
    process.exit(1);
  }
  write(SNAPSHOT, encodeSnapshot({ program, interface: interfaceOf(program, draft.checker) }));
}

mkdirSync(dist, { recursive: true });
storeRules();
await storeSchemas();
const CHECK = 'src/cli/check-main.ts';
await bundle({ entryPoints: [CHECK], chunkNames: 'check-[hash]', plugins: [inOnePiece(CHECK)] });
await bundle({
  entryPoints: { index: 'src/index.ts', netrule: 'src/cli/netrule.ts', 'rule-lint': 'src/cli/rule-lint.ts' },
  external: ['./check-main.js'],
});

write(join(dist, 'THIRD-PARTY-LICENSES.txt'), licences());
for (const name of readdirSync(dist)) if (!written.has(name)) rmSync(join(dist, name), { recursive: true });
