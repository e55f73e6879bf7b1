import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';
import { folderWith } from '../support/command.js';
import { chart, HELM, repository, under } from '../support/repository.js';
import { blocksOf } from '../support/snippets.js';

const block = (info) => blocksOf('README.md').find((each) => each.info === info).text;

test('the README’s rule is the real one', (t) => {
  t.true(readFileSync('rules/network/ovn/overlay.rule', 'utf8').includes(block('rule')));
});

// The real chart cannot be fetched here, so a stand-in that renders the same key takes its place.
(HELM ? test : test.skip)('the README’s refusal is what its command prints', async (t) => {
  const [edit, command, ...shown] = blocksOf('README.md')
    .findLast(({ info }) => info === 'console')
    .text.replace(/…\n$/, '')
    .split('\n');
  const [, from, to, file] = /'s\/(.*)\/(.*)\/' (.*)/.exec(edit);
  const paths = readdirSync(dirname(file)).map((name) => join(dirname(file), name));
  const files = Object.fromEntries(paths.map((path) => [path, readFileSync(path, 'utf8')]));
  const { run, write } = repository(t, files);
  write({ [file]: files[file].replace(from, to) });
  const charts = folderWith(t, under('cilium-1.19.6', chart('1.19.6')));
  const { stdout } = await run(`${command.replace('$ netrule check', '')} --offline --charts ${charts}`);
  t.is(stdout.slice(0, shown.join('\n').length), shown.join('\n'));
});

test('every link in the docs leads to a file, and to a heading in it', (t) => {
  const anchorsOf = (page) =>
    [...readFileSync(page, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const pages = [
    'README.md',
    'CHANGELOG.md',
    'examples/routed/README.md',
    ...readdirSync('docs').map((name) => `docs/${name}`),
  ];
  const broken = pages.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\(([^):#]*)(?:#([^)]*))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  t.deepEqual(broken, []);
});
