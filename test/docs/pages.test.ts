import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import test from 'ava';
import { HELM } from '../support/chart.js';
import { folderWith, runNetrule } from '../support/command.js';
import { commitExample } from '../support/example.js';
import { runSnippets } from '../support/snippets.js';

const withSample = (t) => folderWith(t, { 'network.yaml': readFileSync('manifests/samples/network.yaml', 'utf8') });

for (const page of ['docs/add-an-addon.md', 'docs/add-a-provider.md'])
  test(`${page} works as written`, (t) => void runSnippets(t, page));

test('docs/explain.md works as written', (t) => void runSnippets(t, 'docs/explain.md', undefined, withSample(t)));

test('docs/library.md works as written', (t) => {
  const folder = withSample(t);
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(resolve('.'), join(folder, 'node_modules/netrule'));
  symlinkSync(resolve('node_modules/yaml'), join(folder, 'node_modules/yaml'));
  runSnippets(t, 'docs/library.md', undefined, folder);
});

for (const page of ['README.md', 'docs/gitops.md'])
  (HELM ? test : test.skip)(`${page} works as written`, (t) => {
    const folder = folderWith(t, {});
    runSnippets(t, page, commitExample(folder), folder);
  });

test('the sample configs are accepted', (t) => {
  const folder = withSample(t);
  for (const page of ['docs/addons.md', 'docs/additional-networks.md']) runSnippets(t, page, undefined, folder);
  const { status, stdout } = runNetrule(folder, 'check network.yaml additional.yaml addons.yaml');
  t.is(status, 0, stdout);
});
