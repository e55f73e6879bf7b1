/** How plain files and dumps are sorted into clusters, and paired with their earlier versions. */
import { join } from 'node:path';
import test from 'ava';
import { stringify } from 'yaml';
import { judgeClusters } from '../../src/cli/judging.js';
import { INPUT_LIMITS } from '../../src/input/text.js';
import { locateFinding } from '../../src/report/verdict.js';
import { folderWith } from '../support/command.js';
import { addons, clusterConfig, fragment, network, ovn, POOLS, recordOf } from '../support/judging.js';

const whole = (genevePort) => network(ovn({ genevePort }));
const part = (genevePort) =>
  fragment({ defaultNetwork: { type: 'OVNKubernetes', ovnKubernetesConfig: { genevePort } } });
const configMap = (name, data) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data });
const record = (config) => configMap('applied-cluster', { applied: JSON.stringify(recordOf(config)) });
const node = (address) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name: 'n1' },
  status: { addresses: [{ type: 'InternalIP', address }] },
});
const WIDER = network({ clusterNetwork: [{ cidr: '10.128.0.0/13', hostPrefix: 23 }] });

async function judge(
  t,
  files,
  paths = ['new'],
  applied = Object.keys(files).some((name) => name.startsWith('old/')) ? ['old'] : [],
) {
  const folder = folderWith(t, files);
  const inside = (list) => list.map((path) => join(folder, path));
  const { judgements, skipped } = await judgeClusters(inside(paths), {
    applied: inside(applied),
    fact: ['hostMTU=1500'],
  });
  const short = (text) => text.replaceAll(`${folder}/`, '');
  const outcome = ({ decision, applied }) => (applied || decision.verdict === 'rejected' ? decision.verdict : 'new');
  return {
    judgements,
    verdicts: judgements.map((each) => short(`${each.cluster ?? 'one'} ${outcome(each)}`)),
    skipped: skipped.map(({ what, why }) => short(`${why}: ${what}`)).join('\n'),
  };
}

for (const [name, files, verdicts, paths, applied] of [
  [
    'files that agree are one cluster',
    {
      'new/a/config.yaml': clusterConfig(),
      'new/b/port.yaml': part(7001),
      'new/log.yaml': fragment({ logLevel: 'Debug' }),
    },
    ['one new'],
  ],
  [
    'a file for each cluster, whatever its extension',
    { 'old/east.json': whole(1), 'old/west.yaml': whole(2), 'new/east.yml': whole(2), 'new/west.yaml': whole(2) },
    ['new/east.yml rejected', 'new/west.yaml accepted'],
  ],
  [
    'a folder for each cluster, whose fragments stay its own',
    {
      ...{ 'old/east/n.yaml': network(), 'old/west/n.yaml': network() },
      ...{ 'new/east/n.yaml': network(), 'new/east/port.yaml': part(1), 'new/west/n.yaml': network() },
    },
    ['new/east rejected', 'new/west accepted'],
  ],
  [
    'a fragment for each cluster over one base, though they differ only in the earlier version',
    {
      ...{ 'old/base.yaml': network(), 'old/east.yaml': part(1), 'old/west.yaml': part(2) },
      ...{ 'new/base.yaml': network(), 'new/east.yaml': part(2), 'new/west.yaml': part(2) },
    },
    ['new/east.yaml rejected', 'new/west.yaml accepted'],
  ],
  [
    'a folder of records, one for each cluster',
    {
      'old/east.yaml': record(whole(1)),
      'old/west.yaml': record(whole(2)),
      'new/east/n.yaml': whole(1),
      'new/west/n.yaml': whole(1),
    },
    ['new/east accepted', 'new/west rejected'],
  ],
  [
    'a folder of bare records',
    {
      'old/east.json': recordOf(whole(1)),
      'old/west.json': recordOf(whole(2)),
      'new/east.yaml': whole(1),
      'new/west.yaml': whole(1),
    },
    ['new/east.yaml accepted', 'new/west.yaml rejected'],
  ],
  [
    'a file of settings beside an earlier config is no record',
    { 'old/n.yaml': whole(1), 'old/values.yaml': recordOf(whole(2)), 'new/n.yaml': whole(2) },
    ['one rejected'],
  ],
  [
    'a second cluster is new, and the first keeps its past',
    { 'old/east.yaml': whole(1), 'new/east.yaml': whole(2), 'new/west.yaml': whole(2) },
    ['new/east.yaml rejected', 'new/west.yaml new'],
  ],
  ['the only cluster is paired under any name', { 'old/a/n.yaml': whole(1), 'new/b.yaml': whole(2) }, ['one rejected']],
  [
    'one record stands for every version that is named',
    { 'a.yaml': whole(1), 'b/b.yaml': whole(2), 'r.yaml': record(whole(1)) },
    ['a.yaml accepted', 'b rejected'],
    ['a.yaml', 'b/b.yaml'],
    ['r.yaml'],
  ],
  [
    'fragments that are named are laid over each other in order',
    { 'a.yaml': part(2), 'b.yaml': part(1), 'r.yaml': record(whole(1)) },
    ['one accepted'],
    ['a.yaml', 'b.yaml'],
    ['r.yaml'],
  ],
  [
    'one cluster is found by its name among the earlier ones',
    { 'old/east/n.yaml': whole(1), 'old/west/n.yaml': whole(2), 'new/west/n.yaml': whole(1) },
    ['one rejected'],
    ['new/west'],
  ],
  [
    'a record that is given with its config is used',
    { 'all.json': { kind: 'List', items: [whole(2), record(whole(1))] } },
    ['one rejected'],
    ['all.json'],
  ],
  [
    'nodes count only for their own cluster',
    { 'new/east.yaml': WIDER, 'new/east/nodes.yaml': node('10.133.0.11'), 'new/west.yaml': WIDER },
    ['new/east.yaml rejected', 'new/west.yaml new'],
  ],
  [
    '--applied may hold only nodes',
    { 'n.yaml': WIDER, 'nodes.yaml': node('10.133.0.11') },
    ['one rejected'],
    ['n.yaml'],
    ['nodes.yaml'],
  ],
]) {
  test(name, async (t) => t.deepEqual((await judge(t, files, paths, applied)).verdicts, verdicts));
}

test('a file that pairs with none of the earlier clusters is not judged as new', async (t) => {
  const files = { 'old/east.yaml': whole(1), 'old/west.yaml': whole(2), 'network.yaml': whole(3) };
  await t.throwsAsync(judge(t, files, ['network.yaml']), { message: /old: this is no record or earlier version/ });
});

test('a cluster or an object that is removed is named', async (t) => {
  const { skipped, judgements } = await judge(t, {
    ...{ 'old/east/n.yaml': network(), 'old/east/addons.yaml': addons({}), 'old/west/n.yaml': network() },
    'new/east/n.yaml': network(),
  });
  t.regex(skipped, /clusters are only in the earlier version: old\/west/);
  t.like(judgements.at(-1).decision, { resource: 'NetworkAddonsConfig', findings: [{ rule: 'change.removed' }] });
});

const filler = (kind) =>
  Array.from({ length: 4 }, (_, at) => ({
    ...configMap(`large-${at}`, { text: 'x'.repeat(INPUT_LIMITS.bytes / 3) }),
    kind,
  }));

/** Two images have gathered, and both have the Network. */
const mustGather = (live, more = {}) => ({
  'dump/timestamp': '',
  'dump/first/cluster-scoped-resources/operator.openshift.io/networks/cluster.yaml': live,
  'dump/second/cluster-scoped-resources/operator.openshift.io/networks.yaml': { kind: 'NetworkList', items: [live] },
  'dump/first/cluster-scoped-resources/core/nodes/n1.yaml': node('10.133.0.11'),
  'dump/first/namespaces/shop/core/events.yaml': 'involvedObject: {kind: Network, {{',
  'dump/second/namespaces/openshift-network-operator/core/configmaps.yaml': stringify(
    { apiVersion: 'v1', items: [...filler('ConfigMap'), record(network())], kind: 'ConfigMapList' },
    { indentSeq: false },
  ),
  ...more,
});

test('a must-gather is judged against its own record, however large its other objects are', async (t) => {
  const { verdicts, judgements, skipped } = await judge(t, mustGather(whole(6082)), ['dump']);
  t.deepEqual(verdicts, ['one rejected']);
  t.like(judgements[0].decision.findings, [{ rule: 'ovn.overlay.genevePort', previous: 6081 }]);
  t.regex(skipped, /other kinds.*: 2 in dump/);
});

test('a change is judged against a must-gather, with its nodes', async (t) => {
  const files = mustGather(network(), { 'wider.yaml': WIDER, 'log.yaml': fragment({ logLevel: 'Debug' }) });
  for (const [paths, applied] of [
    [['wider.yaml'], ['dump']],
    [['dump', 'wider.yaml'], []],
  ]) {
    const { judgements } = await judge(t, files, paths, applied);
    t.like(judgements, { length: 1, 0: { decision: { verdict: 'rejected' } } });
    t.regex(judgements[0].decision.findings[0].message, /10\.133\.0\.11/);
  }
  const { judgements } = await judge(t, files, ['log.yaml'], ['dump']);
  t.like(judgements[0].decision, { verdict: 'accepted', expressed: { ...POOLS, logLevel: 'Debug' } });
});

test('a dump with no record says that changes were not judged, and its objects are what a file is compared with', async (t) => {
  const files = {
    'dump/cluster-scoped-resources/operator.openshift.io/networks/cluster.yaml': whole(1),
    'n.yaml': whole(2),
  };
  t.regex((await judge(t, files, ['dump'])).skipped, /hold no applied record: dump/);
  t.deepEqual((await judge(t, files, ['n.yaml'], ['dump'])).verdicts, ['one rejected']);
});

test('in a folder, a file over the limit is searched, and a finding has its line in it', async (t) => {
  const text = [...filler('Secret'), whole(0)].map((each) => stringify(each)).join('---\n');
  const { judgements } = await judge(t, { 'new/all.yaml': text, 'new/other.json': filler('Secret') });
  const { line } = locateFinding(judgements[0], judgements[0].decision.findings[0]);
  t.regex(text.split('\n')[line - 1], /genevePort: 0/);
});
