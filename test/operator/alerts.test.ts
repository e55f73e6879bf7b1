import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { evaluate, loadRules, render } from '../../src/index.js';
import { runToEnd, scratchFolder } from '../../tools/control-plane/processes.js';
import { findPrometheus } from '../support/prometheus.js';

const programs = await findPrometheus();
const rules = await loadRules();
const spec = { namespace: 'ops', kinds: ['PrometheusRule'] };
const [rule] = render(
  rules,
  evaluate(rules, { config: { apiVersion: 'netrule.io/v1', kind: 'OperatorMonitoring', spec } }),
  {},
);
const alerts = rule.spec.groups[0].rules;

const condition = (type, resource = 'Network') => `netrule_condition{resource="${resource}",condition="${type}"}`;
const rollout = (state) => `netrule_rollout_state{state="${state}"}`;
const REFUSED = 'netrule_config_refused{resource="Network"}';
const OUTAGE = 'netrule_traffic_outage_start_seconds{cause="DNS does not answer",suspect="none"}';
const REPAIRS = 'netrule_repairs_total{resource="Network"}';

const HEALTHY = {
  'netrule_leader{}': '1x200',
  [condition('Available')]: '1x200',
  [condition('Degraded')]: '0x200',
  [condition('Progressing')]: '0x200',
  [REFUSED]: '0x200',
  [REPAIRS]: '0x20 1x180',
  [rollout('halted')]: '0x200',
};

/** Series, one value a minute, and the one alert that they fire with the minute at which it does. */
const CASES = [
  [{}],
  [{ 'netrule_leader{}': '0x200' }, 'NetruleDown', 10],
  [{ 'netrule_leader{}': '_x200' }, 'NetruleDown', 10],
  [{ [REFUSED]: '1x200', [condition('Degraded')]: '1x200' }, 'NetruleConfigRefused', 5],
  [{ [condition('Degraded', 'NetworkAddonsConfig')]: '1x200' }, 'NetruleDegraded', 10],
  [{ [condition('Degraded')]: '1x8 0x190' }],
  [{ [condition('Available')]: '0x200' }, 'NetruleNetworkUnavailable', 30],
  [{ [condition('Progressing')]: '1x200' }, 'NetruleProgressingTooLong', 120],
  [{ [condition('Progressing')]: '1x200', [rollout('running')]: '1x200' }],
  [{ 'netrule_controller_faults{source="pki",reason="PKIError"}': '1x200' }, 'NetruleControllerFailing', 10],
  [{ 'netrule_controller_faults{source="workloads",reason="RolloutHung"}': '1x200' }],
  [{ [REPAIRS]: '0+5x200' }, 'NetruleRepairLoop', 16],
  [{ [rollout('paused')]: '1x200', [condition('Progressing')]: '1x200' }, 'NetruleRolloutWaiting', 60],
  [{ [rollout('rolled_back')]: '1x200' }, 'NetruleRolledBack', 1],
  [{ [rollout('halted')]: '1x200' }, 'NetruleRolloutHalted', 1],
  [{ [OUTAGE]: '_ 1700000000x200', [condition('Degraded')]: '1x200' }, 'NetruleTrafficFailing', 1],
  [{ 'netrule_traffic_state{state="uncertain"}': '1x200' }, 'NetruleTrafficUncertain', 30],
  // The leader changes after three minutes, which does not start the five over.
  [{ [REFUSED]: '1x2 stale', [REFUSED.replace('{', '{pod="next",')]: '_x3 1x200' }, 'NetruleConfigRefused', 5],
];

function promtoolCase([series, alert, minute]) {
  const firing = (at, name) => ({
    expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
    eval_time: `${at}m`,
    exp_samples: name ? [{ labels: `{alertname="${name}"}`, value: 1 }] : [],
  });
  return {
    name: JSON.stringify(series),
    interval: '1m',
    input_series: Object.entries({ ...HEALTHY, ...series }).map(([name, values]) => ({
      series: name.replace('{', '{namespace="ops",'),
      values,
    })),
    promql_expr_test: alert
      ? [firing(minute - 1), firing(minute, alert), firing(180, alert)]
      : [9, 12, 30, 180].map((at) => firing(at)),
  };
}

(programs ? test : test.skip)('promtool finds that each alert fires when it should, and no other does', async (t) => {
  const { path, remove } = scratchFolder();
  t.teardown(remove);
  writeFileSync(join(path, 'rules.yaml'), JSON.stringify(rule.spec));
  writeFileSync(
    join(path, 'test.yaml'),
    JSON.stringify({ rule_files: ['rules.yaml'], tests: CASES.map(promtoolCase) }),
  );
  await runToEnd(programs.promtool, ['check', 'rules', join(path, 'rules.yaml')]);
  t.regex(await runToEnd(programs.promtool, ['test', 'rules', join(path, 'test.yaml')]), /SUCCESS/);
});

test('each alert has a case and a runbook', (t) => {
  const names = alerts.map(({ alert }) => alert);
  t.deepEqual([...new Set(CASES.flatMap(([, alert]) => alert ?? []))], names);
  t.deepEqual(readFileSync('docs/alerts.md', 'utf8').match(/(?<=^### )Netrule\w+/gm), names);
});

(programs ? test : test.skip)('the dashboard’s queries parse, and name only metrics that netrule has', async (t) => {
  const { panels } = JSON.parse(readFileSync('manifests/grafana/dashboard.json', 'utf8'));
  const queries = panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));
  const { path, remove } = scratchFolder();
  t.teardown(remove);
  const groups = [{ name: 'dashboard', rules: queries.map((expr, at) => ({ record: `query${at}`, expr })) }];
  writeFileSync(join(path, 'rules.yaml'), JSON.stringify({ groups }));
  await runToEnd(programs.promtool, ['check', 'rules', join(path, 'rules.yaml')]);
  const files = readdirSync('src/operator', { recursive: true }).filter((name) => name.endsWith('.ts'));
  const source = files.map((name) => readFileSync(join('src/operator', name), 'utf8')).join();
  for (const name of queries.join(' ').match(/netrule_\w+/g)) t.true(source.includes(`'${name}'`), name);
});
