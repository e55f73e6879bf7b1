import test from 'ava';
import fc from 'fast-check';
import { maskPasswords } from '../../src/values/passwords.js';

for (const [text, masked = text] of [
  ['it is http://ada:secret@proxy:3128 now', 'it is http://ada:***@proxy:3128 now'],
  ['http://ada:a/b#c@d@proxy', 'http://ada:***@proxy'],
  ['http://ada@example.com:secret@proxy', 'http://ada@example.com:***@proxy'],
  ['ada:secret@proxy:3128', 'ada:***@proxy:3128'],
  ['http://ada:secr…', 'http://ada:***…'],
  ['["http://a:80","http://ada:secret@b"]', '["http://a:80","http://ada:***@b"]'],
  ['http://proxy:3128 -> http://ada@proxy:3128'],
  ['https://[fd00::1]:6443/healthz'],
  ['http://proxy:3128/a/long/pa…'],
  ['ovn:1.1@sha256:0123'],
]) {
  test(`${text} is shown as ${masked}`, (t) => t.is(maskPasswords(text), masked));
}

test('JSON stays JSON, whatever the password', (t) => {
  const masked = (password) => JSON.parse(maskPasswords(JSON.stringify({ url: `http://ada:${password}@proxy` }))).url;
  const property = fc.property(fc.string({ minLength: 1 }), (password) => masked(password) === 'http://ada:***@proxy');
  t.notThrows(() => fc.assert(property, { seed: 1, numRuns: 500 }));
});
