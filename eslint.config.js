import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

const CORE = ['engine', 'language', 'values'];
const SHARED = [...CORE, 'render', 'admission', 'rulebook', 'change', 'report', 'kube'];

/** Each folder, and the folders that it may import. */
const LAYERS = {
  grammar: [],
  values: [],
  language: ['grammar', 'values'],
  engine: ['language', 'values'],
  render: CORE,
  admission: [...CORE, 'change', 'report'],
  rulebook: [...CORE, 'grammar', 'render', 'input'],
  input: [...CORE, 'rulebook'],
  repository: [...CORE, 'rulebook', 'input'],
  change: [...CORE, 'render', 'input'],
  report: [...CORE, 'render', 'input', 'change'],
  kube: ['values'],
  'operator/runtime': ['kube', 'rulebook', 'values'],
  'operator/facts': [...SHARED, 'operator/runtime'],
  'operator/traffic': [...SHARED, 'operator/runtime'],
  'operator/rollout': [...SHARED, 'operator/runtime', 'operator/facts', 'operator/traffic'],
  'operator/manage': [...SHARED, 'operator/runtime', 'operator/facts', 'operator/traffic', 'operator/rollout'],
  'operator/cluster': [...SHARED, 'operator/runtime', 'operator/facts', 'operator/manage'],
  'operator/guard': [
    ...SHARED,
    'operator/runtime',
    'operator/facts',
    'operator/rollout',
    'operator/manage',
    'operator/cluster',
  ],
  'operator/webhook': [
    ...SHARED,
    'operator/runtime',
    'operator/facts',
    'operator/cluster',
    'operator/guard',
    'operator/openshift',
  ],
  'operator/changes': [
    ...SHARED,
    ...['runtime', 'facts', 'traffic', 'manage', 'cluster'].map((each) => `operator/${each}`),
  ],
  'operator/openshift': [...SHARED, 'operator/runtime'],
  agents: [...SHARED, 'operator/runtime', 'operator/openshift', 'operator/traffic'],
  lsp: [...CORE, 'grammar', 'rulebook', 'report'],
};

/** These give the same answer on a laptop and in a cluster, so they reach nothing outside. */
const PURE = ['grammar', 'values', 'language', 'engine', 'render', 'admission', 'change', 'report'];

function layerConfig([layer, allowed]) {
  const banned = [...Object.keys(LAYERS), 'cli'].filter((other) => other !== layer && !allowed.includes(other));
  // From inside `operator`, a sibling's path does not name that folder.
  const folders = banned.map((folder) => folder.replace('operator/', '(operator/)?'));
  const patterns = [
    {
      regex: `^(\\.\\./)+(src/)?(${folders.join('|')})/`,
      message: `${layer} may import only: ${allowed.join(', ') || 'itself'}.`,
    },
  ];
  if (PURE.includes(layer)) {
    patterns.push({ regex: '^(node:(?!crypto$)|@kubernetes/|pino$)', message: `${layer} does no input or output.` });
  }
  return {
    files: [layer === 'grammar' ? 'grammar/**' : `src/${layer}/**`].map((folder) => `${folder}/*.ts`),
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  };
}

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: ['src/**/*.ts', 'grammar/**/*.ts', 'tools/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
      eqeqeq: 'error',
      'max-depth': ['error', 4],
      'max-lines': ['error', 400],
    },
  },
  {
    // VS Code loads an extension as CommonJS.
    files: ['editors/vscode/*.cjs'],
    languageOptions: { globals: { require: 'readonly', exports: 'readonly' } },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  Object.entries(LAYERS).map(layerConfig),
);
