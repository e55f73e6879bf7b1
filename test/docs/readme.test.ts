import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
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
