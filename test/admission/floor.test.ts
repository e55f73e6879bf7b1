// What the policies decide is tested against a real API server, in test/e2e/admission.
import test from 'ava';
import { parseAllDocuments } from 'yaml';
import { policiesFor, resourceFloor } from '../../src/admission/cluster-floor.js';
import { Cluster } from '../../src/change/cluster.js';
import { identityOf } from '../../src/change/identity.js';
import { loadRules } from '../../src/index.js';
import { folderWith, runNetrule } from '../support/command.js';
import { network, recordOf } from '../support/judging.js';

const rules = await loadRules();
const publication = { mode: 'deny', name: 'netrule' } as const;
const known = (value) => ({ resource: rules.resourceOf(value)!, value });
const pool = (name, spec) =>
  known({ apiVersion: 'crd.projectcalico.org/v1', kind: 'IPPool', metadata: { name, uid: name }, spec });
const heldIn = ({ holds }) => holds.map(({ rule }) => rule.id);

function networkFloor(spec, using = rules, more = {}) {
  const resource = using.resource('Network')!;
  return resourceFloor(new Cluster(using, { records: [{ resource, file: '', spec, ...more }] }), resource);
}

test('a record holds its frozen fields, unless the next change is forced', (t) => {
  t.true(heldIn(networkFloor(recordOf(network()))).includes('ovn.overlay.genevePort'));
  t.deepEqual(networkFloor(recordOf(network()), rules, { forced: true }).holds, []);
});

test('what a policy cannot hold is left out, with the reason', async (t) => {
  const text = `ruleset site for Network
    freeze spec.logLevel because "so"
    freeze spec.operatorLogLevel when facts.platform == "AWS" because "so"
    freeze spec.additionalNetworks because "so"
    guard port on spec.defaultNetwork.ovnKubernetesConfig.genevePort:
      (spec.defaultNetwork.ovnKubernetesConfig.genevePort ?? 0) > 6000 message "no" because "so"`;
  const floor = networkFloor(recordOf(network()), await loadRules({ files: [{ name: 'site.rule', text }] }));
  t.true(heldIn(floor).includes('site.logLevel'));
  t.deepEqual(
    floor.omissions.filter(({ rule }) => rule.startsWith('site.')),
    [
      { rule: 'site.operatorLogLevel', reason: 'it reads more than plain values' },
      { rule: 'site.additionalNetworks', reason: 'the field is not a plain value' },
      { rule: 'site.port', reason: 'it depends on the new value' },
    ],
  );
});

test('the policies do not follow the objects, but leave alone those that are refused or need a repair', (t) => {
  const pools = Array.from({ length: 20 }, (_, at) => pool(`p${at}`, { cidr: `10.${at}.0.0/16` }));
  const policiesOn = (live) => policiesFor(new Cluster(rules, { live }), { publication });
  t.deepEqual(policiesOn(pools), policiesOn([]));

  const moved = pool('moved', { cidr: '10.30.0.0/16' });
  const baselines = new Map([[identityOf(moved), { accepted: pool('moved', { cidr: '10.31.0.0/16' }) }]]);
  const live = [...pools, moved, pool('clash', { cidr: '10.1.0.0/24' })];
  t.deepEqual(resourceFloor(new Cluster(rules, { live, baselines }), moved.resource).except, ['clash', 'moved', 'p1']);
});

test('netrule admission prints the policies, and lists what they leave out', (t) => {
  const folder = folderWith(t, { 'applied.json': recordOf(network()) });
  const { stdout, stderr } = runNetrule(folder, 'admission --applied applied.json --mode deny');
  const objects = parseAllDocuments(stdout).map((document) => document.toJS());
  const [policy, binding] = objects.filter(
    ({ metadata }) => metadata.name === 'netrule.networks.operator.openshift.io',
  );
  t.true(policy.spec.validations.some(({ message }) => message.startsWith('ovn.overlay.genevePort: ')));
  t.deepEqual(binding.spec.validationActions, ['Deny']);
  t.true(objects.some(({ metadata }) => metadata.name === 'netrule.protection'));
  t.regex(stderr, /left to the webhook, since the field is not a plain value: .*pools\.change\.widenOnly/);
  t.true(JSON.stringify(objects).length < 100_000);
});
