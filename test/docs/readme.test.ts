import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';
import memoize from 'lodash/memoize.js';
import { runNetrule } from '../support/command.js';
import { blocksOf } from '../support/snippets.js';

const PAGES = [
  'README.md',
  'CHANGELOG.md',
  'examples/routed/README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

const block = (info) => blocksOf('README.md').find((each) => each.info === info).text;

test('the README’s rule is the real one', (t) => {
  t.true(readFileSync('rules/network/ovn/overlay.rule', 'utf8').includes(block('rule')));
});

test('every link in the docs leads to a file, and to a heading in it', (t) => {
  const anchorsOf = (page) =>
    [...readFileSync(page, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = PAGES.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\(([^):#]*)(?:#([^)]*))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  t.deepEqual(broken, []);
});

test('every flag that the docs give to a command exists', (t) => {
  const named = PAGES.filter((page) => page !== 'CHANGELOG.md').flatMap((page) => [
    ...readFileSync(page, 'utf8').matchAll(/(?:^|`|[$|] )netrule ([a-z-]+)([^`|\n]*? --[^`|\n]*)/gm),
  ]);
  const helpOf = memoize((command) => runNetrule('.', [command, '--help']).stdout);
  const unknown = named.flatMap(([line, command, rest]) =>
    rest.match(/(?<= )--[a-z-]+/g).some((flag) => !helpOf(command).includes(` ${flag} `)) ? line : [],
  );
  t.true(named.length > 20);
  t.deepEqual(unknown, []);
});
