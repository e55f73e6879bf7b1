/** Disruptive changes, removal, and faults that the baseline has too. */
import test from 'ava';
import { evaluate } from '../../src/engine/evaluate.js';
import { diagnosticsOf, gadget, gadgetRules } from '../support/rules.js';

const edit = (rules, before, after) =>
  evaluate(rules, { config: gadget('a', after), stored: before && gadget('a', before) }).findings;

test('`disruptive` warns of a change, under the name of its field or its own', (t) => {
  const rules = gadgetRules(`field spec["link-mode"]: string  field spec.port: int
    disruptive spec["link-mode"] because "links drop"
    disruptive spec.port named moved message "the port moves" because "clients reconnect"`);
  t.deepEqual(edit(rules, undefined, { 'link-mode': 'a' }), []);
  t.deepEqual(edit(rules, { port: 1 }, { port: 1 }), []);
  t.like(edit(rules, { port: 1 }, { 'link-mode': 'a' }), [
    { severity: 'warning', rule: 'gadget.linkModeChange', message: 'changing link-mode is disruptive: links drop' },
    { severity: 'warning', rule: 'gadget.moved', path: 'spec.port', message: 'the port moves: clients reconnect' },
  ]);
});

test('a new item of a list disrupts nothing', (t) => {
  const rules = gadgetRules(`field spec.links: list<object> key name
    each link in spec.links {
      field link.name: string required  field link.mtu: int
      disruptive link.mtu because "packets are lost"
    }`);
  const findings = edit(rules, { links: [{ name: 'a' }] }, { links: ['b', 'a'].map((name) => ({ name, mtu: 9000 })) });
  t.deepEqual(
    findings.map(({ path }) => path),
    ['spec.links[1].mtu'],
  );
});

test('nor does one whose rules stand in a mixin', (t) => {
  const rules = gadgetRules(
    'field spec.links: list<object> key name  each link in spec.links { include link at link }',
    {
      'link.rule':
        'mixin link  field .name: string required  field .mtu: int  disruptive .mtu because "packets are lost"',
    },
  );
  const findings = edit(rules, { links: [{ name: 'a' }] }, { links: ['b', 'a'].map((name) => ({ name, mtu: 9000 })) });
  t.deepEqual(
    findings.map(({ path }) => path),
    ['spec.links[1].mtu'],
  );
});

const REMOVAL = `field spec.idle: bool
  require never: false message "always wrong"
  guard busy on removal: spec.idle ?? false message "{metadata.name} is busy"
  warn gone: false on removal message "it goes"`;

test('rules on removal are judged then, alone, and never otherwise', (t) => {
  const rules = gadgetRules(REMOVAL);
  const remove = (spec, more = {}) =>
    evaluate(rules, { config: gadget('a', spec), stored: gadget('a', spec), removed: true, ...more }).findings.map(
      ({ severity, rule }) => `${severity} ${rule}`,
    );
  t.deepEqual(remove({}), ['warning gadget.gone', 'error gadget.busy']);
  t.deepEqual(remove({ idle: true }), ['warning gadget.gone']);
  t.deepEqual(remove({}, { waive: ['gadget.busy'] }), ['warning gadget.gone', 'warning gadget.busy']);
  t.deepEqual(remove({}, { force: true }), []);
  t.deepEqual(
    edit(rules, {}, { idle: true }).map(({ rule }) => rule),
    ['gadget.never'],
  );
});

test('only a guarded resource has rules on removal', (t) => {
  t.like(diagnosticsOf('warn gone: false on removal message "it goes"'), [{ code: 'misplaced' }]);
});

test('the new words are still free as names', (t) => {
  const text = `field spec.claim: int  field spec.disruptive: list<int>  mutable spec.*
    let with = spec.claim ?? 0  let claim = with  let disruptive = claim  let status = disruptive
    each removal in spec.disruptive { require r: removal > status on removal message "m" }`;
  t.deepEqual(diagnosticsOf(text), []);
});

test('a fault is standing only if the baseline has it on the same values', (t) => {
  const rules = gadgetRules(`field spec.n: int  field spec.other: int
    require small: (spec.n ?? 0) < 5 message "large"  warn even: (spec.n ?? 0) % 2 == 0 message "odd"`);
  const standing = (before, after) => edit(rules, before, after).map((finding) => finding.standing === true);
  t.deepEqual(standing({ n: 7 }, { n: 7, other: 1 }), [true, true]);
  t.deepEqual(standing({ n: 7 }, { n: 9 }), [false, false]);
  t.deepEqual(standing({ n: 'x' }, { n: 'x' }), [true]);
});
