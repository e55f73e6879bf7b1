/** Mistakes in claims, links and the resources around them. */
import test from 'ava';
import { format } from '../../src/language/format/format-file.js';
import { lintFiles } from '../../src/rulebook/lint.js';
import { filesOf } from '../support/rules.js';

const HEAD = `ruleset a for Gadget
resource Gadget {guarded: true, group: "test.example", versions: ["v1"]}
field spec.range: cidr required
field spec.env: list<object> key name
each entry in spec.env { field entry.name: string required  field entry.value: string }
`;
const READS = 'claim pools = spec.range  warn clear: not has(claims(pools, spec.range)) message "taken"';
const HOST = 'ruleset b for Host\nresource Host {readOnly: true, group: "test.example", versions: ["v1"]}\n';

const MISTAKES: [text: string, says: RegExp][] = [
  ['claim pools = 7', /int cannot be claimed/],
  ['claim pools = previous(spec.range)', /can read only the object itself/],
  ['claim pools = spec.range when has(others(Gadget))', /can read only the object itself/],
  [`${READS} claim pols = spec.range`, /no rule reads the role `pols`/],
  [READS.replace('claims(pools', 'claims(pols'), /nothing claims the role `pols`/],
  [READS.replace('claims(', 'claimants('), /these are not texts/],
  [READS.replace('claims(pools', 'claims("pools"'), /a role is one word/],
  ['warn w: has(selected(Gadget)) message "m"', /takes 2 arguments, not 1/],
  ['warn w: has(named(Gadgte, "a")) message "m"', /unknown resource `Gadgte`/],
  ['warn w: has(broken(spec.range)) message "m"', /`broken` takes a link/],
  ['default spec.env["A"].value = "b"', /cannot name an item by its key/],
  ['disruptive spec.range', /has no `because`/],
  ['resource Conf {guarded: true, bare: true}', /nothing says which files/],
  ['resource Conf {guarded: true, versions: ["v1"], filesOnly: true}', /only a readOnly resource has `filesOnly`/],
  [`${HOST}warn w: true message "m"`, /only read has no `warn`/],
  ['ruleset b for Widget\nfield status.up: bool', /this is not a field/],
  ['ruleset b for Widget\nwarn w: has(claims(pools)) message "m"', /only the rules of a guarded resource/],
];

const messagesOf = (text: string) => {
  const files = text.startsWith('ruleset') ? { 'a.rule': HEAD, 'b.rule': text } : { 'a.rule': HEAD + text };
  return lintFiles(filesOf(files)).diagnostics.map(({ message }) => message);
};

test('sound claims lint clean', (t) => t.deepEqual(messagesOf(READS), []));

for (const [text, says] of MISTAKES)
  test(`one message for: ${text}`, (t) => {
    const messages = messagesOf(text);
    t.is(messages.length, 1, messages.join('; '));
    t.regex(messages[0]!, says);
  });

test('the new statements are laid out', (t) => {
  const text = 'ruleset a for B\nclaim c=.d with {e:1} when f\ndisruptive .g named h because "i"\n';
  t.is(
    format({ name: 'a.rule', text }).text,
    'ruleset a for B\n\nclaim c = .d\n  with {e: 1}\n  when f\ndisruptive .g named h\n  because "i"\n',
  );
});
