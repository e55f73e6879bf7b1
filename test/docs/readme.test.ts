import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';
import { blocksOf } from '../support/snippets.js';

const block = (info) => blocksOf('README.md').find((each) => each.info === info).text;

test('the README’s rule is the real one', (t) => {
  t.true(readFileSync('rules/network/ovn/overlay.rule', 'utf8').includes(block('rule')));
});

test('the README’s explanation is what its command prints', (t) => {
  const [command, ...shown] = block('console').replace(/…\n$/, '').split('\n');
  const { stdout } = spawnSync(process.execPath, command.split(' ').slice(2), { encoding: 'utf8' });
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
  const pages = ['README.md', 'examples/routed/README.md', ...readdirSync('docs').map((name) => `docs/${name}`)];
  const broken = pages.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\(([^):#]*)(?:#([^)]*))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  t.deepEqual(broken, []);
});
