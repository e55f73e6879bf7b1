import test from 'ava';
import { configsIn } from '../../src/input/configs.js';
import { parseDocuments } from '../../src/input/documents.js';
import { judgeVersions } from '../support/judging.js';
import { rulesOf } from '../support/rules.js';

const rules = rulesOf(`ruleset pool for Pool
  resource Pool {group: "test.example", versions: ["v1"], namespaced: true, record: "applied-pool"}
  field spec.cidr: cidr
  freeze spec.cidr because "pods have its addresses"`);

/** `pool('ns/name', 1)` has the range 10.1.0.0/16. */
function pool(id, range) {
  const [name, namespace] = id.split('/').reverse();
  return {
    apiVersion: 'test.example/v1',
    kind: 'Pool',
    metadata: { name, namespace },
    spec: { cidr: `10.${range}.0.0/16` },
  };
}

const configsOf = (objects) =>
  configsIn(rules, parseDocuments('pools.yaml', objects.map((each) => JSON.stringify(each)).join('\n---\n')));

const verdicts = (now, before) =>
  judgeVersions(rules, { now: { configs: configsOf(now) }, before: { configs: configsOf(before) } }).map(
    ({ decision }) => decision.verdict,
  );

test('an object is not judged against another of its kind', (t) => {
  t.deepEqual(verdicts([pool('x/b', 2)], [pool('x/a', 1)]), ['accepted']);
  t.deepEqual(verdicts([pool('y/a', 2)], [pool('x/a', 1)]), ['accepted']);
});

test('each object is judged against its own earlier version, in any order', (t) => {
  const before = [pool('x/a', 1), pool('x/b', 2), pool('y/a', 3)];
  t.deepEqual(verdicts([pool('y/a', 3), pool('x/b', 9), pool('x/a', 1)], before), ['accepted', 'rejected', 'accepted']);
});

test('a manifest with no namespace is the object of that name', (t) => {
  t.deepEqual(verdicts([pool('a', 2)], [pool('x/a', 1)]), ['rejected']);
  t.deepEqual(verdicts([pool('x/a', 2)], [pool('a', 1)]), ['rejected']);
  t.throws(() => verdicts([pool('a', 1)], [pool('x/a', 1), pool('y/a', 2)]), { message: /more than one version/ });
});

test('a record, which names no object, is not used for several', (t) => {
  const records = [{ resource: rules.resource('Pool'), file: 'record.json', spec: { cidr: '10.1.0.0/16' } }];
  t.throws(
    () => judgeVersions(rules, { now: { configs: configsOf([pool('x/a', 1), pool('x/b', 2)]) }, before: { records } }),
    {
      message: /record.json is the record of one Pool, and 2 were given/,
    },
  );
});
