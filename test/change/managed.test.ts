import test from 'ava';
import { locateFinding } from '../../src/report/verdict.js';
import {
  addons,
  clusterConfig,
  fragment,
  judgeEach,
  judgeOne,
  network,
  ovn,
  POOLS,
  recordOf,
} from '../support/judging.js';

const rulesOf = ({ decision }) => decision.findings.map(({ rule }) => rule);
const ovnOf = ({ decision }) => decision.expressed.defaultNetwork.ovnKubernetesConfig;
const WIDER = [{ cidr: '10.128.0.0/13', hostPrefix: 23 }];
const MIGRATION = { mtu: { network: { from: 1400, to: 1300 }, machine: { to: 1500 } } };

test('Network.config alone gives the decision of the Network that it makes', (t) => {
  t.deepEqual(judgeOne(clusterConfig()).decision.expressed, recordOf(network()));
});

test('a fault in a source is reported once, on the source', (t) => {
  const judgement = judgeOne([network(), clusterConfig({ serviceNetwork: ['10.128.0.0/16'] })]);
  t.deepEqual(
    rulesOf(judgement).filter((rule) => rule !== 'input.overridden'),
    ['config.apart'],
  );
  t.is(locateFinding(judgement, judgement.decision.findings[0]).file, 'network1.yaml');
});

test('Network.config overwrites Network.operator and install-config, whatever the order, and says so', (t) => {
  const files = [clusterConfig({ clusterNetwork: WIDER }), network(), { baseDomain: 'a', networking: POOLS }];
  for (const judgement of [judgeOne(files), judgeOne(files.toReversed())]) {
    t.deepEqual(judgement.decision.expressed.clusterNetwork, WIDER);
    t.deepEqual(rulesOf(judgement), ['input.overridden', 'input.overridden']);
  }
});

test('a fragment takes its pools from install-config', (t) => {
  const judgement = judgeOne([fragment(ovn({ mtu: 1300 })), { baseDomain: 'a' }]);
  t.deepEqual([rulesOf(judgement), ovnOf(judgement).mtu], [[], 1300]);
  t.deepEqual(judgement.decision.expressed.serviceNetwork, POOLS.serviceNetwork);
});

test('install-config supplies the platform, and --fact overrides it', (t) => {
  const install = { baseDomain: 'a', platform: { aws: {} } };
  t.is(judgeOne(install).decision.facts.platform, 'AWS');
  t.is(judgeOne(install, { facts: { platform: 'GCP' } }).decision.facts.platform, 'GCP');
});

test('the installer refuses what a Network only warns of', (t) => {
  const pools = { serviceNetwork: ['172.30.0.1/16'] };
  t.like(judgeOne({ networking: pools }).decision, { verdict: 'rejected', findings: { length: 1 } });
  t.like(judgeOne(network(pools)).decision, { verdict: 'accepted', findings: [{ severity: 'warning' }] });
  t.deepEqual(rulesOf(judgeOne({ networking: { machineNetwork: [{ cidr: '10.0.0.0/8' }] } })), [
    'install.installer.machinesApart',
  ]);
});

test('the addons consult the Network that is given with them', (t) => {
  const judgements = judgeEach([addons({ multus: {} }), network({ disableMultiNetwork: true })]);
  t.deepEqual(judgements.map(rulesOf), [[], ['addons.multus.enabledThere']]);
});

test('two whole versions of an object are judged in turn, each with the fragments', (t) => {
  const judgements = judgeEach([network(ovn({ mtu: 1300 })), fragment({ logLevel: 'Debug' }), network()]);
  t.deepEqual(
    judgements.map((each) => [ovnOf(each).mtu, each.decision.expressed.logLevel]),
    [
      [1300, 'Debug'],
      [1400, 'Debug'],
    ],
  );
});

test('an object of another name merges with nothing', (t) => {
  const stray = { ...fragment({ logLevel: 'Debug' }), metadata: { name: 'other' } };
  const [first, second] = judgeEach([network(), stray]);
  t.like(first.decision, { verdict: 'accepted', expressed: { logLevel: 'Normal' } });
  t.is(second.decision.verdict, 'rejected');
});

test('a fragment alone is checked as far as it can be', (t) => {
  const judgement = judgeOne(fragment({ defaultNetwork: { type: 'OVNKubernetes', ovnKubernetesConfig: { mtu: 10 } } }));
  t.deepEqual(rulesOf(judgement), ['ovn.overlay.mtuRange', 'schema.fragment']);
});

test("a lone fragment's options are checked as those of the provider that they are for", (t) => {
  t.deepEqual(rulesOf(judgeOne(fragment(ovn({ genevePort: 0 })))), [
    'ovn.overlay.portRange',
    'schema.fragment',
    'input.assumed',
  ]);
  t.true(
    rulesOf(judgeOne(fragment({ defaultNetwork: { openshiftSDNConfig: { vxlanPort: 0 } } }))).includes('sdn.portRange'),
  );
  t.deepEqual(rulesOf(judgeOne(fragment({ defaultNetwork: {}, deployKubeProxy: true }))), ['schema.fragment']);
});

test('an empty fragment over a record changes nothing, and has nothing to say', (t) => {
  for (const config of [network(), network(ovn({ mtu: 1300, genevePort: 7000, ipsecConfig: {} }))]) {
    const applied = recordOf(config);
    const { findings, expressed } = judgeOne(fragment({}), { applied }).decision;
    t.deepEqual({ findings, expressed }, { findings: [], expressed: applied });
  }
});

test("a record's defaults do not count as written", (t) => {
  const applied = recordOf(network(ovn({ mtu: 1300 })));
  t.is(ovnOf(judgeOne(fragment(ovn({ ipsecConfig: {} })), { applied })).ipsecConfig.mode, 'Full');
  const renamed = judgeOne(fragment(ovn({ v4InternalSubnet: '100.99.0.0/16' })), { applied });
  t.deepEqual([renamed.decision.verdict, ovnOf(renamed).ipv4.internalJoinSubnet], ['accepted', '100.99.0.0/16']);
});

test('dropping a family in Network.config drops the defaults that came with it', (t) => {
  const applied = recordOf(
    network({
      clusterNetwork: [...POOLS.clusterNetwork, { cidr: 'fd01::/48', hostPrefix: 64 }],
      serviceNetwork: [...POOLS.serviceNetwork, 'fd02::/112'],
    }),
  );
  t.like(judgeOne(clusterConfig(), { applied }).decision, { verdict: 'accepted', findings: { length: 0 } });
});

test('null in a fragment removes a field', (t) => {
  const applied = recordOf(network({ migration: MIGRATION }));
  const judgement = judgeOne(fragment({ migration: null }), { applied });
  t.deepEqual(
    [rulesOf(judgement), judgement.decision.expressed.migration, ovnOf(judgement).mtu],
    [['ovn.overlay.ending.revertEnds'], undefined, 1300],
  );
});

test('--applied takes the ConfigMap, its bare JSON, or an earlier config', (t) => {
  const spec = recordOf(network());
  const configMap = {
    kind: 'ConfigMap',
    metadata: { name: 'applied-cluster' },
    data: { applied: JSON.stringify(spec) },
  };
  for (const applied of [configMap, JSON.stringify(spec), network(), clusterConfig(), { baseDomain: 'a' }])
    t.deepEqual(rulesOf(judgeOne(network(ovn({ genevePort: 6082 })), { applied })), ['ovn.overlay.genevePort']);
  const corrupt = { ...configMap, data: { applied: '{' } };
  t.throws(() => judgeOne(network(), { applied: corrupt }), {
    message: /applied.yaml:5:3: the record must hold a JSON/,
  });
});

test('a fragment takes the place of its earlier version, over the same files', (t) => {
  const applied = fragment({ logLevel: 'Debug', ...ovn({ genevePort: 7000 }) });
  const judgement = judgeOne([clusterConfig(), fragment(ovn({ genevePort: 7001 }))], { applied });
  t.like(judgement.decision, {
    expressed: { logLevel: 'Normal' },
    findings: { length: 1, 0: { rule: 'ovn.overlay.genevePort', previous: 7000 } },
  });
});
