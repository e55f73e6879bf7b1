import test from 'ava';
import fc from 'fast-check';
import { Rules } from '../../src/engine/rules.js';
import { render } from '../../src/index.js';
import { compile } from '../../src/language/compile.js';
import { decide, filesOf } from '../support/rules.js';
import { SOUND } from './sound.js';

const files = filesOf(SOUND);
const piecesOf = (text) => text.match(/\w+|\s+|[^]/g);
const PIECES = [
  ...new Set(files.flatMap(({ text }) => piecesOf(text))),
  '__proto__',
  'constructor',
  'null',
  '\0',
  '\\',
  '💥',
];

const edit = fc.record({
  file: fc.nat(files.length - 1),
  at: fc.nat(),
  removed: fc.constantFrom(0, 1, 1, 1, 2, 7),
  added: fc.array(fc.constantFrom(...PIECES), { maxLength: 1 }),
});

test('mutated source gives diagnostics that point into it, or rules that run', (t) => {
  let loaded = 0;
  const property = (edits) => {
    const mutated = files.map((file) => ({ ...file }));
    for (const { file, at, removed, added } of edits) {
      const pieces = piecesOf(mutated[file].text) ?? [];
      mutated[file].text = pieces.toSpliced(at % (pieces.length + 1), removed, ...added).join('');
    }
    const { program, diagnostics } = compile(mutated);
    for (const { file, line, column, text } of diagnostics) {
      t.is(mutated.find(({ name }) => name === file).text.split('\n')[line - 1], text);
      t.true(column >= 1 && column <= text.length + 1);
    }
    if (!program) return t.true(diagnostics.length > 0);
    loaded++;
    const rules = new Rules(program);
    const decision = decide(rules, { link: { period: '1m', peers: [{ name: 'a' }] } }, { applied: { link: {} } });
    t.false(decision.findings.some(({ message }) => message.includes('could not be evaluated')));
    try {
      render(rules, decision);
    } catch (error) {
      t.is(error.name, 'RenderError');
    }
  };
  fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 2 }), (edits) => void property(edits)),
    { seed: 1, numRuns: 1500 },
  );
  t.true(loaded > 50);
});
