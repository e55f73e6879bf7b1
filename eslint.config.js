import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

/** Each layer, and the layers that it may import. */
const LAYERS = {
  grammar: [],
  values: [],
  language: ['grammar', 'values'],
  engine: ['language', 'values'],
  render: ['engine', 'language', 'values'],
  admission: ['engine', 'language', 'values'],
  explain: ['render', 'engine', 'language', 'values'],
  rulebook: ['engine', 'language', 'values'],
  kube: ['values'],
  controllers: ['kube', 'rulebook', 'admission', 'explain', 'render', 'engine', 'language', 'values'],
};

/** These layers give the same answer on a laptop and in a cluster, so they reach nothing outside. */
const PURE = ['grammar', 'values', 'language', 'engine', 'render', 'admission', 'explain'];

function layerConfig([layer, allowed]) {
  const banned = [...Object.keys(LAYERS), 'cli'].filter((other) => other !== layer && !allowed.includes(other));
  const patterns = [
    {
      regex: `^(\\.\\./)+(src/)?(${banned.join('|')})/`,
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
  Object.entries(LAYERS).map(layerConfig),
);
