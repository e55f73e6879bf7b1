/** Whatever is edited, no report shows the text that no rule declares. */
import { join } from 'node:path';
import test from 'ava';
import fc from 'fast-check';
import { judgeFiles } from '../../src/cli/judging.js';
import { findPlan } from '../../src/change/route-plan.js';
import { explain, explanationJson } from '../../src/report/explanation.js';
import { drawStory, fieldsNamed } from '../../src/report/field-story.js';
import { diffOf } from '../../src/report/object-diff.js';
import { planJson } from '../../src/report/plan-report.js';
import { drawRuleStory, ruleStories } from '../../src/report/rule-story.js';
import { painter } from '../../src/report/snippet.js';
import { summarize } from '../../src/report/summary.js';
import { folderWith, runNetrule } from '../support/command.js';
import { cniConfig, EDITS, guardedObjects } from '../support/guarded-objects.js';
import { network, ovn } from '../support/judging.js';

const MARKER = /xyzzy/;

const values = (fields) =>
  fc.record(Object.fromEntries(Object.entries(fields).map(([name, some]) => [name, fc.constantFrom(...some)])), {
    requiredKeys: [],
  });

const version = fc.record({
  marker: fc.constantFrom('xyzzy', 'xyzzy-two'),
  ...Object.fromEntries(Object.entries(EDITS).map(([name, fields]) => [name, values(fields)])),
  broken: fc.constantFrom(undefined, undefined, '{"pass": "xyzzy",}', 'pass = xyzzy', '"xyzzy"', '["xyzzy"]'),
  managed: values({ mtu: [1400, 1300], name: ['storage', 'Not A Name'], range: EDITS.attachment.range }),
});

function filesOf(folder, { marker, broken, managed: { mtu, name = 'storage', range }, ...edits }) {
  const make = guardedObjects(marker);
  const objects = Object.entries(edits).map(([each, edit]) => make[each]({ ...edit, text: broken }));
  if (broken) objects.find(({ data }) => data?.['net-conf.json']).data['net-conf.json'] = broken;
  const additionalNetworks = [
    { name, namespace: 'lab', type: 'Raw', rawCNIConfig: broken ?? cniConfig(marker, range) },
  ];
  const all = [...objects, network({ additionalNetworks, ...ovn({ mtu }) })];
  return Object.fromEntries(all.map((object, at) => [`${folder}/${at}.${at % 2 ? 'json' : 'yaml'}`, object]));
}

const pairs = fc.sample(fc.tuple(version, version), { seed: Number(process.env.NETRULE_TEST_SEED ?? 1), numRuns: 30 });
const folderOf = (t, [before, after]) => folderWith(t, { ...filesOf('old', before), ...filesOf('new', after) });

test('no explanation, plan, diff or Event holds free text', async (t) => {
  for (const pair of pairs) {
    const folder = folderOf(t, pair);
    const { rules, judgements } = await judgeFiles([join(folder, 'new')], {
      applied: [join(folder, 'old')],
      fact: ['hostMTU=1500'],
    });
    t.is(judgements.length, 7);
    for (const judgement of judgements) {
      const { decision, target } = judgement;
      const fields = ['config', 'rawCNIConfig', 'additionalNetworks', 'extraArgs', 'ClusterConfiguration'];
      const isRenderable = decision.verdict === 'accepted' && !pair[0].broken && pair[0].managed.name !== 'Not A Name';
      const reports = [
        explain(rules, judgement),
        explanationJson(rules, judgement),
        planJson(rules, findPlan(rules, judgement)),
        isRenderable && target.resource.record && diffOf(rules, judgement, {}),
        decision.findings.map(summarize),
        fields.flatMap((name) => fieldsNamed(judgement, name)).map((field) => drawStory(rules, judgement, field, {})),
        decision.findings
          .flatMap(({ rule }) => ruleStories(rules, [judgement], rule))
          .map((each) => drawRuleStory(each, painter())),
      ];
      for (const report of reports) t.notRegex(JSON.stringify(report ?? ''), MARKER);
    }
  }
});

for (const format of ['text', 'json', 'sarif', 'github', 'markdown'])
  test(`check --format ${format} holds no free text`, (t) => {
    for (const pair of pairs.slice(0, 4)) {
      const { status, stdout, stderr } = runNetrule(folderOf(t, pair), `check new --applied old --format ${format}`);
      t.true(status < 2, stderr);
      t.notRegex(stdout + stderr, MARKER);
    }
  });
