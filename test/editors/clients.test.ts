/** What editors take from this repository, each tried with the program that reads it. */
import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join, resolve } from 'node:path';
import Ajv from 'ajv';
import test from 'ava';
import oniguruma from 'vscode-oniguruma';
import textmate from 'vscode-textmate';
import { parse } from 'yaml';
import { listFiles } from '../../src/rulebook/files.js';
import { findProgram } from '../../tools/control-plane/programs.js';
import { folderWith, NETRULE } from '../support/command.js';

const NVIM = await findProgram('nvim');
const read = (path) => readFileSync(path, 'utf8');

const SESSION = `
vim.cmd.edit('site.rule')
assert(vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end), 'no diagnostic came')
local function ask(method, character)
  local where = { textDocument = vim.lsp.util.make_text_document_params(), position = { line = 1, character = character } }
  return select(2, next(vim.lsp.buf_request_sync(0, 'textDocument/' .. method, where, 60000))).result
end
io.stdout:write(vim.json.encode({
  diagnostic = vim.diagnostic.get(0)[1].message,
  completion = vim.tbl_map(function(item) return item.label end, ask('completion', 28)),
  definition = ask('definition', 15).uri,
}))
`;

(NVIM ? test : test.skip)('Neovim gets a diagnostic, a completion and a definition', (t) => {
  const cwd = folderWith(t, {
    'site.rule': 'ruleset site for Network\nfreeze spec.defaultNetwork.typo because "x"\n',
    'session.lua': SESSION,
    'bin/netrule': '#!/bin/sh\nexec "$NODE" "$NETRULE" "$@"\n',
  });
  chmodSync(join(cwd, 'bin/netrule'), 0o755);
  const env = {
    HOME: cwd,
    PATH: `${join(cwd, 'bin')}${delimiter}${process.env.PATH}`,
    NODE: process.execPath,
    NETRULE,
  };
  const args = ['--headless', '-u', resolve('editors/neovim/netrule.lua'), '-l', 'session.lua'];
  const { status, stdout, stderr } = spawnSync(NVIM, args, { cwd, env, encoding: 'utf8' });
  t.is(status, 0, stderr);
  const { diagnostic, completion, definition } = JSON.parse(stdout);
  t.regex(diagnostic, /^unknown field `typo`/);
  t.true(completion.includes('ovnKubernetesConfig'));
  t.regex(definition, /rules\/network\/.*\.rule$/);
});

test('the TextMate grammar gives each kind of word its scope, and ends every built-in file outside a string', async (t) => {
  await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve('vscode-oniguruma/release/onig.wasm')));
  const [{ path, scopeName }] = JSON.parse(read('editors/vscode/package.json')).contributes.grammars;
  const grammar = await new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => JSON.parse(read(join('editors/vscode', path))),
  }).loadGrammar(scopeName);
  const line = 'require a: has(.port) and 30s > 1 message "is {facts.x}" # why';
  const { tokens } = grammar.tokenizeLine(line, null);
  const scopeOf = (word) => tokens.findLast(({ startIndex }) => startIndex <= line.indexOf(word)).scopes.at(-1);
  const wanted = {
    require: 'keyword.other',
    has: 'support.function',
    '.port': 'variable.other.property',
    and: 'keyword.control',
    '30s': 'constant.numeric',
    '>': 'keyword.operator',
    'is ': 'string.quoted.double',
    facts: 'variable.language',
    why: 'comment.line.number-sign',
  };
  for (const [word, scope] of Object.entries(wanted)) t.is(scopeOf(word), `${scope}.netrule`, word);
  for (const file of listFiles('rules').filter((name) => name.endsWith('.rule'))) {
    const lines = read(join('rules', file)).split('\n');
    t.is(lines.reduce((stack, each) => grammar.tokenizeLine(each, stack).ruleStack, null).depth, 1, file);
  }
});

const validatorOf = (name) => new Ajv({ strict: false }).compile(JSON.parse(read(`schemas/${name}.json`)));

test('the schema of test files takes every built-in one, and no misspelt key', (t) => {
  const isValid = validatorOf('rule-cases');
  for (const file of listFiles('rules').filter((name) => name.endsWith('.test.yaml')))
    t.true(isValid(parse(read(join('rules', file)))), `${file}: ${JSON.stringify(isValid.errors)}`);
  t.false(isValid({ cases: { a: { verdit: 'accepted' } } }));
});

test('the schema of a config takes the sample, and no wrong type or value', (t) => {
  const isValid = validatorOf('networks.operator.openshift.io');
  const sample = parse(read('manifests/samples/network.yaml'));
  t.true(isValid(sample));
  for (const spec of [{ disableMultiNetwork: 'yes' }, { logLevel: 'Loud' }]) t.false(isValid({ ...sample, spec }));
});
